/*
 * gcd.h - Dynamic-GCD: where two strides meet, in time that ignores their lengths.
 *
 * The paper solves one Diophantine equation, for two addresses to be equal. With widths, any
 * difference within a window is a meeting, so here Euclid's algorithm finds the first multiple
 * that lands in a window of residues.
 */
#ifndef SD3_ENGINE_GCD_H
#define SD3_ENGINE_GCD_H

#include "engine/common/stride.h"

uint64_t sd3i_gcd(uint64_t a, uint64_t b);

/* The first element of `a` that shares a byte with `b`, or a's count if none does. */
uint64_t sd3i_first_meeting(const struct stride *a, const struct stride *b);

static inline bool strides_meet(const struct stride *a, const struct stride *b)
{
    return sd3i_first_meeting(a, b) < a->count;
}

#endif
