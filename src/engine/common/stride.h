/*
 * stride.h - evenly spaced ranges of bytes.
 *
 * A stride stands for exactly the bytes
 *
 *     base + k * step + b,   0 <= k < count,   0 <= b < width
 *
 * and k names an element. Invariants: count and width are positive; width <= step, so elements
 * share no byte; step == width if count == 1; the last byte is below 2^64. A stream that steps
 * downwards is the same stride, read backwards.
 */
#ifndef SD3_ENGINE_COMMON_STRIDE_H
#define SD3_ENGINE_COMMON_STRIDE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stride {
    uint64_t base;
    uint64_t step;
    uint64_t count;
    uint64_t width;
};

/* Both ends count, so that a range can reach the last address. */
struct range {
    uint64_t first;
    uint64_t last;
};

/* Element k of a piece lies within element `first + k * slope` of the whole. */
struct embedding {
    uint64_t first;
    uint64_t slope;
};

enum {
    MOST_CLIPPED = 3, /* Part of an element, whole elements, part of an element. */
    MOST_CLIPPED_AWAY = 4
};

static inline struct range range_of(uint64_t address, uint64_t size)
{
    return (struct range){address, address + (size - 1)};
}

static inline struct stride stride_of(uint64_t base, uint64_t step, uint64_t count, uint64_t width)
{
    return (struct stride){base, count == 1 ? width : step, count, width};
}

static inline uint64_t stride_at(const struct stride *stride, uint64_t k)
{
    return stride->base + k * stride->step;
}

static inline struct range stride_element(const struct stride *stride, uint64_t k)
{
    return (struct range){stride_at(stride, k), stride_at(stride, k) + (stride->width - 1)};
}

static inline struct range stride_extent(const struct stride *stride)
{
    return (struct range){stride->base, stride_element(stride, stride->count - 1).last};
}

static inline struct stride stride_slice(const struct stride *stride, uint64_t k, uint64_t count)
{
    return stride_of(stride_at(stride, k), stride->step, count, stride->width);
}

static inline bool strides_equal(const struct stride *a, const struct stride *b)
{
    return a->base == b->base && a->step == b->step && a->count == b->count && a->width == b->width;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.first <= b.last && b.first <= a.last;
}

/* The first element with a byte at or after `address`, or the count if there is none. */
uint64_t sd3i_stride_first_from(const struct stride *stride, uint64_t address);

/* The bytes within a range, or outside it, as ascending pieces. Both return how many. */
size_t sd3i_stride_clip(const struct stride *stride, struct range range,
                        struct stride pieces[MOST_CLIPPED]);
size_t sd3i_stride_clip_away(const struct stride *stride, struct range range,
                             struct stride pieces[MOST_CLIPPED_AWAY]);

/* Whether the piece's elements lie within evenly spaced elements of the whole, and if so, which. */
bool sd3i_stride_embed(const struct stride *piece, const struct stride *whole,
                       struct embedding *embedding);

#endif
