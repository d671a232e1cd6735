/*
 * buckets.h - for each location, the instructions that read or write what may overlap it.
 *
 * Accesses are bucketed by base. A location has rows of its own only for the accesses to its base
 * that overlap it. What other bases may overlap depends on the base's kind, so all bases of a kind
 * share that row; but where a kind may overlap itself, each base takes its own accesses out.
 */
#ifndef SD3_STATIC_BUCKETS_H
#define SD3_STATIC_BUCKETS_H

#include "base/bit_rows.h"
#include "static/solve/solver.h"

/* Rows that are kept only for the `words` words from `first`: see window_row(). */
struct window {
    uint64_t *rows;
    uint32_t first;
    uint32_t words;
};

struct bucket {
    struct window own;    /* Through the same base. There is nothing outside it. */
    struct window others; /* Through other bases; never sure. Outside it, the kind's rows hold. */
    uint8_t kind;
};

struct buckets {
    size_t words;
    uint64_t *kind_rows;
    struct bucket *by_location;
    uint64_t *window_rows;
};

/* False if memory ran out. They must be freed even so. */
bool sd3i_buckets_build(struct buckets *buckets, const struct solution *solution);
void sd3i_buckets_free(struct buckets *buckets);

/* The readers or writers of what another base of this kind may overlap. */
ROW_FUNCTION uint64_t *kind_row(const struct buckets *buckets, unsigned kind, bool of_writers)
{
    return buckets->kind_rows + ((size_t)kind * 2 + of_writers) * buckets->words;
}

/* Those that overlap for sure, or else all that overlap. It begins at word `first`. */
ROW_FUNCTION uint64_t *window_row(const struct window *window, bool of_writers, bool is_sure)
{
    return window->rows + ((size_t)is_sure * 2 + of_writers) * window->words;
}

#endif
