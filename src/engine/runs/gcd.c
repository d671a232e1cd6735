#include "engine/runs/gcd.h"

#define NEVER UINT64_MAX

uint64_t sd3i_gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/*
 * The least k with k * step mod modulus in [low, high], where 0 < low <= high < modulus.
 *
 * If no multiple of step lies in the window before the first wrap, the window is narrower than
 * step. Then k * step - wraps * modulus lies in it exactly when wraps * modulus mod step lies in
 * its mirror image, which is the same problem with Euclid's next pair of numbers.
 */
static uint64_t first_in_window(uint64_t step, uint64_t modulus, uint64_t low, uint64_t high)
{
    if (step == 0)
        return NEVER;
    uint64_t before = (low - 1) / step;
    if (before < high / step)
        return before + 1;

    uint64_t wraps = first_in_window(modulus % step, step, step - high % step, step - low % step);
    if (wraps == NEVER)
        return NEVER;
    return (uint64_t)(((__uint128_t)wraps * modulus + low - 1) / step + 1);
}

uint64_t sd3i_first_meeting(const struct stride *a, const struct stride *b)
{
    uint64_t k = sd3i_stride_first_from(a, b->base);
    if (k == a->count)
        return k;

    /* An element that reaches into b's extent meets b unless it fits between two of b's elements:
       that is, unless its last byte lies more than `window` past the start of one. */
    if (a->width <= b->step - b->width) {
        uint64_t window = a->width + b->width - 2;
        uint64_t phase = (stride_element(a, k).last - b->base) % b->step;
        if (phase > window) {
            uint64_t low = b->step - phase;
            uint64_t later = first_in_window(a->step % b->step, b->step, low, low + window);
            if (later >= a->count - k)
                return a->count;
            k += later;
        }
    }
    return stride_at(a, k) <= stride_extent(b).last ? k : a->count;
}
