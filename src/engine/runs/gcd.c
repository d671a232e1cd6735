#include "engine/runs/gcd.h"

#include "engine/common/window.h"

uint64_t sd3i_gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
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
            uint64_t later = sd3i_first_in_window(a->step % b->step, b->step, low, low + window);
            if (later >= a->count - k)
                return a->count;
            k += later;
        }
    }
    return stride_at(a, k) <= stride_extent(b).last ? k : a->count;
}
