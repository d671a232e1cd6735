/*
 * kernels.h - all that the GPU computes, as plain functions that the CPU's tests also run.
 *
 * A block of TILE threads works on one TILE by TILE square of the matrix. A kernel is a series of
 * phases with a barrier after each, and threads keep nothing between phases but shared memory.
 * Bit matrices are stored tile by tile, a word to a row, and cells row by row; either way
 * neighboring threads touch neighboring addresses, so global memory is coalesced.
 */
#ifndef SD3_STATIC_KERNELS_H
#define SD3_STATIC_KERNELS_H

#include "static/solve/pair.h"

enum {
    TILE = 64
};

enum kernel {
    KERNEL_DIRECT, /* Fills a band of cells. */
    KERNEL_PACK,   /* Copies a band's flows to `flows` and `reach`. */
    /* One round of the blocked Warshall algorithm on `reach`. */
    KERNEL_PIVOT, /* The pivot's own tile. */
    KERNEL_CROSS, /* The others of its row (y is 0) and its column (y is 1). */
    KERNEL_REST,
    KERNEL_CHAINS, /* `chains` is a flow, and then one or more. */
    KERNEL_MARK    /* Copies `chains` to a band of cells. */
};

/* The pointers are the device's. */
struct launch {
    enum kernel kernel;
    uint32_t grid_x;
    uint32_t grid_y;
    uint32_t count; /* Of instructions. */
    uint32_t tiles; /* Along a side. */
    uint32_t pivot;
    uint32_t band_start; /* In tiles. */
    uint8_t *band;
    uint64_t *flows;
    uint64_t *reach;
    uint64_t *chains;
    struct pair_tables tables;
};

union shared_memory {
    struct pair_end sources[TILE];
    uint8_t cells[TILE][TILE + 4]; /* Padded, so that a column lies in many banks. */
    struct {
        uint64_t rows[TILE];
        uint64_t sums[TILE];
    } bits;
};

struct grid_place {
    uint32_t x;
    uint32_t y;
    uint32_t thread;
};

PORTABLE uint64_t *tile_at(const struct launch *launch, uint64_t *matrix, uint32_t row,
                           uint32_t column)
{
    return matrix + ((size_t)row * launch->tiles + column) * TILE;
}

PORTABLE uint32_t band_source(const struct launch *launch, struct grid_place at, uint32_t row)
{
    return (launch->band_start + at.y) * TILE + row;
}

/* The thread's cell in a row of its tile, or null past the matrix's edge. */
PORTABLE uint8_t *band_cell(const struct launch *launch, struct grid_place at, uint32_t row)
{
    uint32_t sink = at.x * TILE + at.thread;
    if (band_source(launch, at, row) >= launch->count || sink >= launch->count)
        return NULL;
    return launch->band + ((size_t)at.y * TILE + row) * launch->count + sink;
}

PORTABLE void direct_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                           union shared_memory *shared)
{
    if (phase == 0) {
        uint32_t source = band_source(launch, at, at.thread);
        if (source < launch->count)
            shared->sources[at.thread] = pair_end_of(&launch->tables, source);
    } else if (band_cell(launch, at, 0)) {
        struct pair_end sink = pair_end_of(&launch->tables, at.x * TILE + at.thread);
        for (uint32_t row = 0; row < TILE; row++) {
            uint8_t *cell = band_cell(launch, at, row);
            if (cell)
                *cell = pair_relations(&launch->tables, &shared->sources[row], &sink);
        }
    }
}

/* Threads read by column and write by row. */
PORTABLE void pack_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                         union shared_memory *shared)
{
    if (phase == 0) {
        for (uint32_t row = 0; row < TILE; row++) {
            const uint8_t *cell = band_cell(launch, at, row);
            shared->cells[row][at.thread] = cell && *cell & ANY_FLOW;
        }
        return;
    }
    uint64_t word = 0;
    for (uint32_t column = 0; column < TILE; column++)
        word |= (uint64_t)shared->cells[at.thread][column] << column;
    tile_at(launch, launch->flows, launch->band_start + at.y, at.x)[at.thread] = word;
    tile_at(launch, launch->reach, launch->band_start + at.y, at.x)[at.thread] = word;
}

PORTABLE void pivot_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                          union shared_memory *shared)
{
    uint64_t *tile = tile_at(launch, launch->reach, launch->pivot, launch->pivot),
             *rows = shared->bits.rows;
    uint32_t middle = phase - 1;
    if (phase == 0)
        rows[at.thread] = tile[at.thread];
    else if (middle == TILE)
        tile[at.thread] = rows[at.thread];
    else if (at.thread != middle && rows[at.thread] >> middle & 1)
        rows[at.thread] |= rows[middle];
}

/* One row of a product of tiles. All threads read the same shared word at once. */
PORTABLE uint64_t product_row(uint64_t left, const uint64_t *right)
{
    uint64_t sum = 0;
    for (uint32_t middle = 0; left && middle < TILE; middle++)
        sum |= left >> middle & 1 ? right[middle] : 0;
    return sum;
}

/* Adds the chains through the pivot's instructions to a tile, which may be one of the factors. */
PORTABLE void through_pivot(const struct launch *launch, struct grid_place at, uint32_t phase,
                            union shared_memory *shared)
{
    if (phase == 0)
        shared->bits.rows[at.thread] =
            tile_at(launch, launch->reach, launch->pivot, at.x)[at.thread];
    else
        tile_at(launch, launch->reach, at.y, at.x)[at.thread] |= product_row(
            tile_at(launch, launch->reach, at.y, launch->pivot)[at.thread], shared->bits.rows);
}

PORTABLE void cross_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                          union shared_memory *shared)
{
    struct grid_place tile = {at.y ? launch->pivot : at.x, at.y ? at.x : launch->pivot, at.thread};
    if (at.x != launch->pivot)
        through_pivot(launch, tile, phase, shared);
}

PORTABLE void rest_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                         union shared_memory *shared)
{
    if (at.x != launch->pivot && at.y != launch->pivot)
        through_pivot(launch, at, phase, shared);
}

/* Two phases for each tile of the sum, and one to store it. */
PORTABLE void chains_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                           union shared_memory *shared)
{
    uint64_t *sum = &shared->bits.sums[at.thread];
    uint32_t middle = phase / 2;
    if (middle == launch->tiles)
        tile_at(launch, launch->chains, at.y, at.x)[at.thread] = *sum;
    else if (phase % 2 == 0)
        shared->bits.rows[at.thread] = tile_at(launch, launch->reach, middle, at.x)[at.thread];
    else
        *sum =
            (middle ? *sum : 0) |
            product_row(tile_at(launch, launch->flows, at.y, middle)[at.thread], shared->bits.rows);
}

PORTABLE void mark_phase(const struct launch *launch, struct grid_place at, uint32_t phase,
                         union shared_memory *shared)
{
    if (phase == 0) {
        shared->bits.rows[at.thread] =
            tile_at(launch, launch->chains, launch->band_start + at.y, at.x)[at.thread];
        return;
    }
    for (uint32_t row = 0; row < TILE; row++) {
        uint8_t *cell = band_cell(launch, at, row);
        if (cell && shared->bits.rows[row] >> at.thread & 1)
            *cell |= RELATION_BIT(TRANSITIVE);
    }
}

PORTABLE uint32_t kernel_phases(enum kernel kernel, uint32_t tiles)
{
    return kernel == KERNEL_PIVOT ? TILE + 2 : kernel == KERNEL_CHAINS ? 2 * tiles + 1 : 2;
}

PORTABLE void kernel_phase(enum kernel kernel, const struct launch *launch, struct grid_place at,
                           uint32_t phase, union shared_memory *shared)
{
    switch (kernel) {
    case KERNEL_DIRECT:
        direct_phase(launch, at, phase, shared);
        break;
    case KERNEL_PACK:
        pack_phase(launch, at, phase, shared);
        break;
    case KERNEL_PIVOT:
        pivot_phase(launch, at, phase, shared);
        break;
    case KERNEL_CROSS:
        cross_phase(launch, at, phase, shared);
        break;
    case KERNEL_REST:
        rest_phase(launch, at, phase, shared);
        break;
    case KERNEL_CHAINS:
        chains_phase(launch, at, phase, shared);
        break;
    case KERNEL_MARK:
        mark_phase(launch, at, phase, shared);
        break;
    }
}

#endif
