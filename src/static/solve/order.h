/* order.h - which instructions control can get to from each, and from which it can come. */
#ifndef SD3_STATIC_ORDER_H
#define SD3_STATIC_ORDER_H

#include "base/bit_rows.h"
#include "static/solve/solver.h"

/* All the blocks of a strongly connected component share their rows. */
struct order {
    size_t words;
    uint32_t *components; /* By block. */
    bool *is_cyclic;      /* By component. */
    uint64_t *rows;       /* By component and direction: its own instructions, and all beyond. */
};

/* Those in `row`, less the instructions from `first_excluded` up to `end_excluded`. */
struct ordered {
    const uint64_t *row;
    uint32_t first_excluded;
    uint32_t end_excluded;
};

/* False if memory ran out. It must be freed even so. */
bool sd3i_order_build(struct order *order, const struct solution *solution);
void sd3i_order_free(struct order *order);

ROW_FUNCTION uint64_t *order_row(const struct order *order, uint32_t component,
                                 enum row_direction direction)
{
    return order->rows + ((size_t)component * 2 + direction) * order->words;
}

ROW_FUNCTION struct ordered ordered_with(const struct order *order, const struct solution *solution,
                                         uint32_t instruction, enum row_direction direction)
{
    uint32_t block = solution->blocks[instruction], component = order->components[block];
    const uint64_t *row = order_row(order, component, direction);
    const uint32_t *bounds = &solution->problem.block_starts[block];
    if (order->is_cyclic[component])
        return (struct ordered){row};
    return direction == ROW_FORWARD ? (struct ordered){row, bounds[0], instruction + 1}
                                    : (struct ordered){row, instruction, bounds[1]};
}

ROW_FUNCTION uint64_t ordered_word(struct ordered ordered, size_t word)
{
    return ordered.row[word] & ~row_range(word, ordered.first_excluded, ordered.end_excluded);
}

#endif
