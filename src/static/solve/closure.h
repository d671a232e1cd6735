/*
 * closure.h - transitive dependences on the CPU.
 *
 * An instruction *reaches* what a chain of one or more flows leads to. The instructions of a
 * strongly connected component reach the same, so they share a row. One whose only flow is to the
 * user of its value, as most are, keeps no row and names that user instead.
 */
#ifndef SD3_STATIC_CLOSURE_H
#define SD3_STATIC_CLOSURE_H

#include "static/solve/direct.h"

struct closure {
    struct reach *reaches; /* By instruction. */
    struct row_store *store;
};

/* Gives the number of transitive pairs. False if memory ran out; it must be freed even so. */
bool sd3i_closure_build(struct closure *closure, const struct direct *direct, uint64_t *pairs);
void sd3i_closure_free(struct closure *closure);

bool sd3i_closure_holds(const struct closure *closure, const struct direct *direct, uint32_t source,
                        uint32_t sink);

/* `row` must come cleared. */
void sd3i_closure_row(const struct closure *closure, const struct direct *direct,
                      uint32_t instruction, enum row_direction direction, uint64_t *row);

#endif
