/*
 * shadow.h - a cell for every byte, shared by neighbours that have always been used together.
 *
 * A span is either whole pages with one cell, or one page cut into equal grains. A page's grain
 * only shrinks, as far as the ranges that reach it require. Bytes in no span have the zero cell.
 * Functions that return false have run out of memory.
 */
#ifndef SD3_STATES_SHADOW_H
#define SD3_STATES_SHADOW_H

#include "engine/common/interval_tree.h"

struct past {
    uint32_t accessed; /* The times of the last access and of the last write, or 0. */
    uint32_t written;
    uint32_t owner;
};

/* All zero is an empty shadow. */
struct shadow {
    struct interval *spans;
    size_t span_count;
    size_t spans_after_pruning;
    struct span **recent; /* Spans of one page, by a hash of its number. */
    size_t recent_count;  /* 0 or a power of two. */
};

/* Cells that stand for exactly the bytes from some address up to `last`. */
struct stretch {
    struct past *cells;
    size_t count;
    uint64_t bytes_each;
    uint64_t last;
};

typedef void stretch_visitor(void *context, const struct stretch *stretch);

void sd3i_shadow_destroy(struct shadow *shadow);

/* The cells for the front of a range, to read or change until the next call. */
bool sd3i_shadow_front(struct shadow *shadow, struct range range, struct stretch *stretch);

/* Zeroes a range, after showing `visit` its cells. The time taken ignores bytes in no span. */
bool sd3i_shadow_erase(struct shadow *shadow, struct range range, stretch_visitor *visit,
                       void *context);

void sd3i_shadow_visit_all(struct shadow *shadow, stretch_visitor *visit, void *context);

#endif
