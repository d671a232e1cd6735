#include "engine/table.h"

#include <string.h>

enum {
    CELL_ORDER = 4,
    FIRST_LIST_ORDER = 5
};

_Static_assert(sizeof(struct cell) == 1 << CELL_ORDER, "cells fill their blocks");

static unsigned order_for_cells(unsigned count)
{
    return CELL_ORDER + 31 - (unsigned)__builtin_clz(2 * count - 1);
}

static unsigned order_of_list(const struct reader_list *list)
{
    return (unsigned)__builtin_ctzll((list->capacity + UINT64_C(1)) * sizeof(uint64_t));
}

/* Gives the cell a new list of `count` marks, and forgets any that it had. */
static bool make_list(struct slab *slab, struct cell *cell, unsigned order, const uint64_t *marks,
                      size_t count)
{
    struct reader_list *list = slab_take(slab, order);
    if (!list)
        return false;
    list->count = (uint32_t)count;
    list->capacity = (uint32_t)(((size_t)1 << order) / sizeof(uint64_t) - 1);
    for (size_t i = 0; i < count; i++)
        list->marks[i] = marks[i];
    cell->readers = READERS_LISTED + (uintptr_t)list;
    return true;
}

static void give_back_lists(struct slab *slab, const struct cell *cells, unsigned count)
{
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        if (cell_has_list(cell))
            slab_give(slab, cell_list(cell), order_of_list(cell_list(cell)));
}

bool sd3i_cell_grow_readers(struct slab *slab, struct cell *cell)
{
    struct cell old = *cell;
    size_t count;
    const uint64_t *marks = cell_readers(&old, &count);
    unsigned order = cell_has_list(&old) ? order_of_list(cell_list(&old)) + 1 : FIRST_LIST_ORDER;
    if (!make_list(slab, cell, order, marks, count))
        return false;
    give_back_lists(slab, &old, 1);
    return true;
}

static bool copy_cell(struct slab *slab, struct cell *copy, struct cell *original)
{
    size_t count;
    const uint64_t *marks = cell_readers(original, &count);
    *copy = (struct cell){original->writer, count == 1 ? marks[0] : 0};
    return count < 2 || make_list(slab, copy, order_of_list(cell_list(original)), marks, count);
}

/* Changes the line's cells to `starts`, keeping the first `head` of them and the last `tail`. */
static bool rearrange(struct slab *slab, struct line *line, uint64_t starts, unsigned head,
                      unsigned tail)
{
    struct line old = *line, new = {starts, line->cells};
    unsigned old_count = line_cell_count(&old), new_count = line_cell_count(&new);
    bool moves = order_for_cells(new_count) != order_for_cells(old_count);
    if (moves) {
        new.cells = slab_take(slab, order_for_cells(new_count));
        if (!new.cells)
            return false;
        memcpy(new.cells, old.cells, head * sizeof *old.cells);
    }
    memmove(new.cells + new_count - tail, old.cells + old_count - tail, tail * sizeof *old.cells);
    if (moves)
        slab_give(slab, old.cells, order_for_cells(old_count));
    *line = new;
    return true;
}

/* Starts new cells at the bits of `added`, which all lie inside one cell. */
static bool split_cell(struct slab *slab, struct line *line, uint64_t added)
{
    unsigned index = line_index_at(line, (unsigned)__builtin_ctzll(added));
    unsigned copies = (unsigned)__builtin_popcountll(added);
    if (!rearrange(slab, line, line->starts | added, index + 1, line_cell_count(line) - index - 1))
        return false;
    bool copied = true;
    for (unsigned i = 1; i <= copies; i++)
        copied &= copy_cell(slab, &line->cells[index + i], &line->cells[index]);
    return copied;
}

static bool split_at(struct slab *slab, struct line *line, unsigned offset)
{
    return offset == LINE_BYTES || (line->starts >> offset & 1) ||
           split_cell(slab, line, UINT64_C(1) << offset);
}

/*
 * An access at the front of the last cell, after two cells of its own width, is probably a sweep.
 * Returns where the rest of that sweep would split the cell, or 0.
 */
static uint64_t splits_of_sweep(const struct line *line, unsigned offset, unsigned size)
{
    if (offset < 2 * size || offset + size == LINE_BYTES || (size & (size - 1)) ||
        line->starts >> (offset - 2 * size) != (1 | UINT64_C(1) << size | UINT64_C(1) << 2 * size))
        return 0;
    return UINT64_MAX / ((UINT64_C(1) << size) - 1) << (offset + size);
}

bool sd3i_line_isolate(struct slab *slab, struct line *line, unsigned offset, unsigned size)
{
    if (!line->starts) {
        line->cells = slab_take(slab, CELL_ORDER);
        if (!line->cells)
            return false;
        line->cells[0] = (struct cell){0};
        line->starts = 1;
    }
    uint64_t sweep = splits_of_sweep(line, offset, size);
    if (sweep)
        return split_cell(slab, line, sweep);
    return split_at(slab, line, offset) && split_at(slab, line, offset + size);
}

bool sd3i_line_join(struct slab *slab, struct line *line, unsigned offset, unsigned size)
{
    unsigned first = line_index_at(line, offset), last = line_index_at(line, offset + size - 1);
    if (first == last)
        return true;
    give_back_lists(slab, &line->cells[first + 1], last - first);
    for (unsigned i = first + 1; i <= last; i++)
        line->cells[i].readers = 0;
    uint64_t inner = (UINT64_MAX >> (LINE_BYTES - size) & ~UINT64_C(1)) << offset;
    return rearrange(slab, line, line->starts & ~inner, first + 1,
                     line_cell_count(line) - last - 1);
}

void sd3i_line_clear(struct slab *slab, struct line *line)
{
    if (!line->starts)
        return;
    give_back_lists(slab, line->cells, line_cell_count(line));
    slab_give(slab, line->cells, order_for_cells(line_cell_count(line)));
    *line = (struct line){0};
}
