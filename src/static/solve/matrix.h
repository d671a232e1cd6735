/* matrix.h - a solution kept as the paper keeps it, with a cell for each pair. */
#ifndef SD3_STATIC_MATRIX_H
#define SD3_STATIC_MATRIX_H

#include "static/solve/pair.h"
#include "static/solve/solver.h"

struct matrix {
    struct solution solution;
    uint8_t *cells; /* By source, then sink. */
    uint64_t *later_blocks;
    struct pair_tables tables;
};

/* Makes the tables, and room for the cells. False if memory ran out. */
bool sd3i_matrix_prepare(struct matrix *matrix);

/* Counts the relations from `first` up to `end` in the cells. */
void sd3i_matrix_count(struct matrix *matrix, enum relation first, enum relation end);

/* For a struct solver. */
void sd3i_matrix_release(struct solution *solution);
unsigned sd3i_matrix_cell(const struct solution *solution, uint32_t source, uint32_t sink);
void sd3i_matrix_row(const struct solution *solution, uint32_t instruction, unsigned relations,
                     enum row_direction direction, uint64_t *row);

#endif
