#include "static/solve/matrix.h"

#include "base/bit_rows.h"

#include <stdlib.h>

/* `pending` has room for every block and one more. */
static void find_later_blocks(const struct graph *control, uint32_t block, uint64_t *later,
                              uint32_t *pending)
{
    size_t count = 0;
    for (pending[count++] = block; count > 0;) {
        uint32_t from = pending[--count];
        FOR_NEIGHBORS (to, control->successors, from) {
            if (!row_has(later, *to))
                pending[count++] = *to;
            row_add(later, *to);
        }
    }
}

bool sd3i_matrix_prepare(struct matrix *matrix)
{
    const struct solution *solution = &matrix->solution;
    const struct problem *problem = &solution->problem;
    size_t count = problem->instruction_count, words = row_words(problem->block_count);
    matrix->cells = calloc(count * count + 1, 1);
    matrix->later_blocks = calloc(problem->block_count * words + 1, sizeof *matrix->later_blocks);
    uint32_t *pending = calloc((size_t)problem->block_count + 1, sizeof *pending);
    bool ok = matrix->cells && matrix->later_blocks && pending;
    for (uint32_t block = 0; ok && block < problem->block_count; block++)
        find_later_blocks(&solution->control, block, matrix->later_blocks + block * words, pending);
    free(pending);
    matrix->tables = (struct pair_tables){solution->access_starts,
                                          problem->accesses,
                                          problem->locations,
                                          problem->base_kinds,
                                          solution->values.predecessors.starts,
                                          solution->values.predecessors.nodes,
                                          solution->blocks,
                                          matrix->later_blocks,
                                          (uint32_t)words};
    return ok;
}

void sd3i_matrix_count(struct matrix *matrix, enum relation first, enum relation end)
{
    size_t count = matrix->solution.problem.instruction_count;
    for (const uint8_t *row = matrix->cells; row < matrix->cells + count * count; row += count) {
        for (unsigned relation = first; relation < end; relation++) {
            uint32_t sum = 0;
            for (size_t sink = 0; sink < count; sink++)
                sum += (uint8_t)(row[sink] & RELATION_BIT(relation));
            matrix->solution.counts[relation] += sum >> relation;
        }
    }
}

void sd3i_matrix_release(struct solution *solution)
{
    struct matrix *matrix = (struct matrix *)solution;
    free(matrix->cells);
    free(matrix->later_blocks);
}

unsigned sd3i_matrix_cell(const struct solution *solution, uint32_t source, uint32_t sink)
{
    const struct matrix *matrix = (const struct matrix *)solution;
    return matrix->cells[(size_t)source * solution->problem.instruction_count + sink];
}

void sd3i_matrix_row(const struct solution *solution, uint32_t instruction, unsigned relations,
                     enum row_direction direction, uint64_t *row)
{
    for (uint32_t other = 0; other < solution->problem.instruction_count; other++)
        if (relations & (direction == ROW_FORWARD ? sd3i_matrix_cell(solution, instruction, other)
                                                  : sd3i_matrix_cell(solution, other, instruction)))
            row_add(row, other);
}
