/*
 * direct.h - direct dependences on the CPU. No row is stored: an instruction's row is the buckets
 * of its locations, cut down to what is ordered with it, and its SSA uses.
 */
#ifndef SD3_STATIC_DIRECT_H
#define SD3_STATIC_DIRECT_H

#include "static/solve/buckets.h"
#include "static/solve/order.h"

/* A row of any function fits on the stack. */
enum {
    MAX_ROW_WORDS = MAX_INSTRUCTIONS / 64
};

struct direct {
    struct solution solution;
    struct order order;
    struct buckets buckets;
};

/* Also counts. False if memory ran out; it must be freed even so. */
bool sd3i_direct_build(struct direct *direct);
void sd3i_direct_free(struct direct *direct);

unsigned sd3i_direct_cell(const struct direct *direct, uint32_t source, uint32_t sink);

/* Adds to `row`. */
void sd3i_direct_row(const struct direct *direct, uint32_t instruction, unsigned relations,
                     enum row_direction direction, uint64_t *row);

/* The same for all flows forward, but faster. */
void sd3i_direct_add_flows(const struct direct *direct, uint32_t source, uint64_t *row);

struct dense_graph sd3i_direct_flow_graph(const struct direct *direct);

#endif
