#include "engine/table.h"

#include <string.h>

enum {
    FIRST_LIST_ORDER = NARROWEST_CELL_ORDER + MOST_WIDENINGS + 1
};

static unsigned order_of_cells(unsigned count, unsigned widenings)
{
    return NARROWEST_CELL_ORDER + widenings + 31 - (unsigned)__builtin_clz(2 * count - 1);
}

static unsigned order_of_line(const struct line *line)
{
    return order_of_cells(line_cell_count(line), line_widenings(line));
}

static unsigned order_of_list(const struct reader_list *list)
{
    return (unsigned)__builtin_ctzll((list->capacity + UINT64_C(1)) * sizeof(uint64_t));
}

static bool take_cells(struct slab *slab, struct line *line, uint64_t starts, unsigned widenings)
{
    char *cells =
        slab_take(slab, order_of_cells((unsigned)__builtin_popcountll(starts), widenings));
    if (cells)
        *line = (struct line){starts, cells + widenings};
    return cells;
}

/* Gives `cell` a new list with the readers of `from`, and forgets any that it had. */
static bool make_list(struct slab *slab, struct cell cell, unsigned order, struct cell from)
{
    struct reader_list *list = slab_take(slab, order);
    if (!list)
        return false;
    size_t count;
    const uint64_t *marks = cell_readers(from, &count);
    list->count = (uint32_t)count;
    list->capacity = (uint32_t)(((size_t)1 << order) / sizeof(uint64_t) - 1);
    memcpy(list->marks, marks, count * sizeof *marks);
    *cell_tail(cell) = READERS_LISTED + (uintptr_t)list;
    return true;
}

static void give_back_lists(struct slab *slab, const struct line *line, unsigned from, unsigned to)
{
    for (unsigned i = from; i < to && line_widenings(line) == MOST_WIDENINGS; i++) {
        struct cell cell = line_cell(line, i);
        if (cell_has_list(cell)) {
            slab_give(slab, cell_list(cell), order_of_list(cell_list(cell)));
            *cell_tail(cell) = 0;
        }
    }
}

/* The copy has at least as much room as the original. */
static bool copy_cell(struct slab *slab, struct cell copy, struct cell original)
{
    size_t count;
    const uint64_t *marks = cell_readers(original, &count);
    *cell_writer(copy) = *cell_writer(original);
    *cell_tail(copy) = 0;
    if (count > copy.room)
        return make_list(slab, copy, order_of_list(cell_list(original)), original);
    for (size_t i = 0; i < count; i++)
        cell_try_append(copy, marks[i]);
    return true;
}

static bool widen(struct slab *slab, struct line *line)
{
    struct line old = *line;
    if (!take_cells(slab, line, old.starts, line_widenings(&old) + 1))
        return false;
    for (unsigned i = 0; i < line_cell_count(&old); i++)
        copy_cell(slab, line_cell(line, i), line_cell(&old, i));
    sd3i_slab_give_outgrown(slab, line_cell(&old, 0).words, order_of_line(&old));
    return true;
}

bool sd3i_line_grow_cell(struct slab *slab, struct line *line, unsigned index)
{
    if (line_widenings(line) < MOST_WIDENINGS)
        return widen(slab, line);
    struct cell cell = line_cell(line, index);
    if (!cell_has_list(cell))
        return make_list(slab, cell, FIRST_LIST_ORDER, cell);
    struct reader_list *old = cell_list(cell);
    if (!make_list(slab, cell, order_of_list(old) + 1, cell))
        return false;
    slab_give(slab, old, order_of_list(old));
    return true;
}

/* Changes the line's cells to `starts`, keeping the first `head` of them and the last `tail`. */
static bool rearrange(struct slab *slab, struct line *line, uint64_t starts, size_t head,
                      size_t tail)
{
    struct line old = *line, new = {starts, line->cells};
    unsigned cell_order = NARROWEST_CELL_ORDER + line_widenings(&old);
    bool moves = order_of_line(&new) != order_of_line(&old);
    if (moves) {
        if (!take_cells(slab, &new, starts, line_widenings(&old)))
            return false;
        memcpy(line_cell(&new, 0).words, line_cell(&old, 0).words, head << cell_order);
    }
    memmove(line_cell(&new, line_cell_count(&new) - tail).words,
            line_cell(&old, line_cell_count(&old) - tail).words, tail << cell_order);
    if (moves)
        slab_give(slab, line_cell(&old, 0).words, order_of_line(&old));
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
        copied &= copy_cell(slab, line_cell(line, index + i), line_cell(line, index));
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
        if (!take_cells(slab, line, 1, 0))
            return false;
        *cell_writer(line_cell(line, 0)) = *cell_tail(line_cell(line, 0)) = 0;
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
    give_back_lists(slab, line, first + 1, last + 1);
    uint64_t inner = (UINT64_MAX >> (LINE_BYTES - size) & ~UINT64_C(1)) << offset;
    return rearrange(slab, line, line->starts & ~inner, first + 1,
                     line_cell_count(line) - last - 1);
}

void sd3i_line_clear(struct slab *slab, struct line *line)
{
    if (!line->starts)
        return;
    give_back_lists(slab, line, 0, line_cell_count(line));
    slab_give(slab, line_cell(line, 0).words, order_of_line(line));
    *line = (struct line){0};
}
