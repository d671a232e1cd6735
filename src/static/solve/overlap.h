/* overlap.h - whether two locations share a byte. The GPU's kernels use this too. */
#ifndef SD3_STATIC_OVERLAP_H
#define SD3_STATIC_OVERLAP_H

#include "static/solve/problem.h"

#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline
#endif

enum overlap {
    OVERLAP_NONE,
    OVERLAP_MAY,
    OVERLAP_SURE
};

/* Of two different bases. */
PORTABLE bool kinds_may_overlap(unsigned a, unsigned b)
{
    unsigned closer = a < b ? a : b, wilder = a < b ? b : a;
    return (wilder == BASE_UNKNOWN && closer >= BASE_ESCAPED) ||
           (wilder == BASE_ARGUMENT && closer >= BASE_GLOBAL);
}

PORTABLE uint32_t common_stride(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Of two locations with one base. */
PORTABLE enum overlap extents_overlap(const struct location *a, const struct location *b)
{
    int64_t low = a->low > b->low ? a->low : b->low, high = a->high < b->high ? a->high : b->high;
    if (low >= high)
        return OVERLAP_NONE;
    if (a->is_exact && b->is_exact)
        return OVERLAP_SURE;
    int64_t stride = common_stride(a->stride, b->stride);
    if (!stride)
        return OVERLAP_MAY;
    /* Modulo the stride each is one arc, and two arcs meet if either starts within the other. */
    uint64_t shared = (uint64_t)high - (uint64_t)low;
    int64_t a_start = (a->stride ? a->offset : low) % stride;
    int64_t b_start = (b->stride ? b->offset : low) % stride;
    uint64_t gap = (uint64_t)((b_start - a_start + 2 * stride) % stride);
    bool meet = gap < (a->stride ? a->size : shared) ||
                (uint64_t)stride - gap < (b->stride ? b->size : shared);
    return meet ? OVERLAP_MAY : OVERLAP_NONE;
}

#endif
