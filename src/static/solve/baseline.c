/* The paper's serial method: every pair is tested, then Warshall's algorithm runs on the cells. */
#include "static/solve/matrix.h"

static sd3_status test_all_pairs(struct solution *solution)
{
    struct matrix *matrix = (struct matrix *)solution;
    if (!sd3i_matrix_prepare(matrix))
        return SD3_E_MEMORY;
    const struct pair_tables tables = matrix->tables;
    uint32_t count = solution->problem.instruction_count;
    uint8_t *cell = matrix->cells;
    for (uint32_t i = 0; i < count; i++) {
        struct pair_end source = pair_end_of(&tables, i);
        for (uint32_t j = 0; j < count; j++) {
            struct pair_end sink = pair_end_of(&tables, j);
            *cell++ = pair_relations(&tables, &source, &sink);
        }
    }
    sd3i_matrix_count(matrix, SURE_FLOW, TRANSITIVE);
    return SD3_OK;
}

/* Two chains that meet make one of two or more flows. */
static sd3_status warshall(struct solution *solution)
{
    enum {
        CHAIN = ANY_FLOW | RELATION_BIT(TRANSITIVE)
    };
    struct matrix *matrix = (struct matrix *)solution;
    size_t count = solution->problem.instruction_count;
    for (size_t middle = 0; middle < count; middle++) {
        const uint8_t *onward = matrix->cells + middle * count;
        for (size_t source = 0; source < count; source++) {
            uint8_t *row = matrix->cells + source * count;
            if (row[middle] & CHAIN)
                for (size_t sink = 0; sink < count; sink++)
                    row[sink] |= onward[sink] & CHAIN ? RELATION_BIT(TRANSITIVE) : 0;
        }
    }
    sd3i_matrix_count(matrix, TRANSITIVE, RELATIONS);
    return SD3_OK;
}

const struct solver sd3i_baseline_solver = {
    sizeof(struct matrix), test_all_pairs,   warshall,
    sd3i_matrix_release,   sd3i_matrix_cell, sd3i_matrix_row};
