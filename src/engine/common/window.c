#include "engine/common/window.h"

/*
 * If no multiple of step lies in the window before the first wrap, the window is narrower than
 * step. Then k * step - wraps * modulus lies in it exactly when wraps * modulus mod step lies in
 * its mirror image, which is the same problem with Euclid's next pair of numbers.
 */
uint64_t sd3i_first_in_window(uint64_t step, uint64_t modulus, uint64_t low, uint64_t high)
{
    if (step == 0)
        return NEVER;
    uint64_t before = (low - 1) / step;
    if (before < high / step)
        return before + 1;

    uint64_t wraps =
        sd3i_first_in_window(modulus % step, step, step - high % step, step - low % step);
    if (wraps == NEVER)
        return NEVER;
    return (uint64_t)(((__uint128_t)wraps * modulus + low - 1) / step + 1);
}
