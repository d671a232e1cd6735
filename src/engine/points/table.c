#include "engine/points/table.h"

#include <string.h>

enum {
    FIRST_LIST_ORDER = NARROWEST_CELL_ORDER + MOST_WIDENINGS + 1
};

static unsigned order_of_cells(unsigned count, unsigned widenings)
{
    return NARROWEST_CELL_ORDER + widenings + 31 - (unsigned)__builtin_clz(2 * count - 1);
}

static unsigned order_of_list(const struct reader_list *list)
{
    return (unsigned)__builtin_ctzll((list->capacity + UINT64_C(1)) * sizeof(uint64_t));
}

/* Points the line at new room for `count` cells. */
static bool take_cells(struct slab *slab, struct line *line, unsigned count, unsigned widenings)
{
    char *cells = slab_take(slab, order_of_cells(count, widenings));
    if (cells)
        line->cells = cells + widenings;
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

/* In pieces of a fixed size, which need no call. */
static inline void copy_words(struct cell to, struct cell from)
{
    for (size_t word = 0; word < from.room; word += 2)
        memcpy(&to.words[word], &from.words[word], 2 * sizeof(uint64_t));
}

/* Only the widest cells have lists, so the readers to copy are all in the cells. */
static bool widen(struct slab *slab, struct line *line)
{
    struct line old = *line;
    unsigned count = line_cell_count(&old), widenings = line_widenings(&old);
    if (!take_cells(slab, line, count, widenings + 1))
        return false;
    for (unsigned i = 0; i < count; i++) {
        struct cell cell = line_cell(line, i), original = line_cell(&old, i);
        copy_words(cell, original);
        *cell_tail(cell) = min_u64(*cell_tail(original), original.room);
    }
    sd3i_slab_give_outgrown(slab, line_cell(&old, 0).words, order_of_cells(count, widenings));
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

/* Starts new cells at the bits of `starts` that the line lacks. Each gets the past of its bytes. */
static bool refine(struct slab *slab, struct line *line, uint64_t starts)
{
    struct line old = *line;
    unsigned widenings = line_widenings(&old);
    unsigned from = line_cell_count(&old), to = (unsigned)__builtin_popcountll(starts);
    unsigned old_order = order_of_cells(from, widenings);
    bool moves = order_of_cells(to, widenings) != old_order, copied = true;
    if (moves && !take_cells(slab, line, to, widenings))
        return false;
    line->starts = starts;

    /* From the end, so that cells can move within one block. */
    for (uint64_t bit; starts && (moves || to > from); starts ^= bit) {
        bit = UINT64_C(1) << (63 - __builtin_clzll(starts));
        struct cell cell = line_cell(line, --to), original = line_cell(&old, from - 1);
        copy_words(cell, original);
        if (old.starts & bit) {
            from--;
        } else if (cell_has_list(original)) {
            *cell_tail(cell) = 0;
            copied &= make_list(slab, cell, order_of_list(cell_list(original)), original);
        }
    }
    if (moves)
        slab_give(slab, line_cell(&old, 0).words, old_order);
    return copied;
}

static uint64_t every(unsigned bytes)
{
    static const uint64_t starts[] = {
        [1] = UINT64_MAX, [2] = UINT64_MAX / 0x3, [4] = UINT64_MAX / 0xf, [8] = UINT64_MAX / 0xff};
    return bytes < COUNT_OF(starts) ? starts[bytes] : 0;
}

/*
 * Splitting cell by cell is slow, so a line that looks like an array is split all at once. Returns
 * the starts of that array's elements, or 0. A line that has had a whole word accessed is probably
 * a struct: its narrower fields split only their own words.
 */
static uint64_t guess_array(uint64_t starts, unsigned offset, unsigned size)
{
    uint64_t elements = every(size);
    if (!(elements >> offset & 1) || size == sizeof(uint64_t))
        return elements >> offset & 1 ? elements : 0;
    uint64_t alike = starts & starts >> size & elements;
    bool has_words = (starts & every(sizeof(uint64_t))) == every(sizeof(uint64_t));
    return !has_words && (alike & (alike - 1)) ? elements : 0;
}

bool sd3i_line_isolate(struct slab *slab, struct line *line, unsigned offset, unsigned size)
{
    if (!line->starts) {
        if (!take_cells(slab, line, 1, 0))
            return false;
        line->starts = 1;
        *cell_writer(line_cell(line, 0)) = *cell_tail(line_cell(line, 0)) = 0;
    }
    uint64_t ends = UINT64_C(1) << offset | UINT64_C(2) << (offset + size - 1);
    return refine(slab, line, line->starts | ends | guess_array(line->starts, offset, size));
}

bool sd3i_line_join(struct slab *slab, struct line *line, unsigned offset, unsigned size)
{
    struct line old = *line;
    unsigned kept = line_index_at(line, offset) + 1,
             rest = line_index_at(line, offset + size - 1) + 1;
    unsigned count = line_cell_count(line), widenings = line_widenings(line);
    unsigned cell_order = NARROWEST_CELL_ORDER + widenings,
             old_order = order_of_cells(count, widenings);
    give_back_lists(slab, line, kept, rest);

    bool moves = order_of_cells(kept + count - rest, widenings) != old_order;
    if (moves && !take_cells(slab, line, kept + count - rest, widenings))
        return false;
    line->starts &= ~((UINT64_MAX >> (LINE_BYTES - size) & ~UINT64_C(1)) << offset);
    memmove(line_cell(line, kept).words, line_cell(&old, rest).words,
            (size_t)(count - rest) << cell_order);
    if (moves) {
        memcpy(line_cell(line, 0).words, line_cell(&old, 0).words, (size_t)kept << cell_order);
        slab_give(slab, line_cell(&old, 0).words, old_order);
    }
    return true;
}

void sd3i_line_clear(struct slab *slab, struct line *line)
{
    if (!line->starts)
        return;
    give_back_lists(slab, line, 0, line_cell_count(line));
    slab_give(slab, line_cell(line, 0).words,
              order_of_cells(line_cell_count(line), line_widenings(line)));
    *line = (struct line){0};
}
