#include "static/solve/order.h"

#include <stdlib.h>

/* `blocks` is by rising component, so each row is whole before another takes it in. */
VECTOR_CLONES static void spread_rows(struct order *order, const struct graph *control,
                                      const uint32_t *blocks, enum row_direction direction)
{
    bool is_forward = direction == ROW_FORWARD;
    struct adjacency edges = is_forward ? control->successors : control->predecessors;
    for (uint32_t i = 0; i < control->count; i++) {
        uint32_t block = blocks[is_forward ? control->count - 1 - i : i];
        uint32_t own = order->components[block];
        FOR_NEIGHBORS (neighbor, edges, block) {
            uint32_t other = order->components[*neighbor];
            if (other == own)
                order->is_cyclic[own] = true;
            else
                row_unite(order_row(order, own, direction), order_row(order, other, direction),
                          order->words);
        }
    }
}

static bool fill_rows(struct order *order, const struct solution *solution, uint32_t count)
{
    const struct problem *problem = &solution->problem;
    uint32_t *blocks = calloc((size_t)problem->block_count + count + 1, sizeof *blocks);
    if (!blocks)
        return false;
    uint32_t *starts = blocks + problem->block_count;
    for (uint32_t block = 0; block < problem->block_count; block++)
        starts[order->components[block] + 1]++;
    for (uint32_t component = 0; component < count; component++)
        starts[component + 1] += starts[component];
    for (uint32_t block = 0; block < problem->block_count; block++) {
        uint32_t component = order->components[block];
        uint32_t first = problem->block_starts[block], end = problem->block_starts[block + 1];
        blocks[starts[component]++] = block;
        for (size_t word = first / 64; word < row_words(end); word++) {
            order_row(order, component, ROW_FORWARD)[word] |= row_range(word, first, end);
            order_row(order, component, ROW_BACKWARD)[word] |= row_range(word, first, end);
        }
    }
    spread_rows(order, &solution->control, blocks, ROW_FORWARD);
    spread_rows(order, &solution->control, blocks, ROW_BACKWARD);
    free(blocks);
    return true;
}

bool sd3i_order_build(struct order *order, const struct solution *solution)
{
    uint32_t count;
    order->words = row_words(solution->problem.instruction_count);
    order->components = calloc((size_t)solution->control.count + 1, sizeof *order->components);
    if (!order->components || !sd3i_graph_components(&solution->control, order->components, &count))
        return false;
    order->is_cyclic = calloc((size_t)count + 1, sizeof *order->is_cyclic);
    order->rows = calloc(order->words * 2 * count + 1, sizeof *order->rows);
    return order->is_cyclic && order->rows && fill_rows(order, solution, count);
}

void sd3i_order_free(struct order *order)
{
    free(order->components);
    free(order->is_cyclic);
    free(order->rows);
}
