/* window.h - when multiples of a step first land in a window of residues, by Euclid's algorithm. */
#ifndef SD3_ENGINE_WINDOW_H
#define SD3_ENGINE_WINDOW_H

#include <stdint.h>

#define NEVER UINT64_MAX

/* The least k with k * step mod modulus in [low, high], or NEVER. 0 < low <= high < modulus. */
uint64_t sd3i_first_in_window(uint64_t step, uint64_t modulus, uint64_t low, uint64_t high);

#endif
