/*
 * table.h - the point table's storage: what each byte remembers, in cells of any width.
 *
 * A line covers 64 bytes of the program's memory. Its cells divide those bytes wherever accesses
 * have begun or ended, so a `char` beside a `double` costs one cell each. Bit b of `starts` says
 * that a cell starts at byte b, and counting the bits below finds it. All bytes of a cell share
 * one past.
 *
 * The table is bound by cache misses, so a cell keeps its readers beside its writer. All cells of a
 * line have room for 1, 3 or 7 of them. Only a cell that needs more gets a list elsewhere.
 */
#ifndef SD3_ENGINE_TABLE_H
#define SD3_ENGINE_TABLE_H

#include "engine/points/slab.h"
#include "engine/points/timeline.h"

enum {
    LINE_BYTES = 64,
    PAGE_LINES = 64,
    PAGE_BYTES = LINE_BYTES * PAGE_LINES,
    NARROWEST_CELL_ORDER = 4,
    MOST_WIDENINGS = 2,
    WIDENINGS_MASK = 3
};

/* Marks, oldest first. A block of 2^order bytes. */
struct reader_list {
    uint32_t count;
    uint32_t capacity;
    uint64_t marks[];
};

#define READERS_LISTED (UINT64_C(1) << 63)

/*
 * A view of a cell's words. The first is the mark of the last write, or 0. The rest are the marks
 * of the reads since, oldest first. Until a mark needs it, the last word holds their number, which
 * is below any mark. Or it holds READERS_LISTED and the address of a list that has them all.
 */
struct cell {
    uint64_t *words;
    size_t room; /* For readers. */
};

/* All zero is a line with no past. Otherwise bit 0 of `starts` is set. */
struct line {
    uint64_t starts;
    /* The cells' address, plus the times that they have been widened. There is room for their
       number rounded up to a power of two. */
    char *cells;
};

static ALWAYS_INLINE uint64_t *cell_writer(struct cell cell)
{
    return &cell.words[0];
}

static ALWAYS_INLINE uint64_t *cell_tail(struct cell cell)
{
    return &cell.words[cell.room];
}

static ALWAYS_INLINE bool cell_has_list(struct cell cell)
{
    return *cell_tail(cell) >= READERS_LISTED;
}

static ALWAYS_INLINE struct reader_list *cell_list(struct cell cell)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a word is a mark or an address. */
    return (struct reader_list *)(uintptr_t)(*cell_tail(cell) - READERS_LISTED);
}

/* The cell's readers as an array, however they are stored. */
static ALWAYS_INLINE uint64_t *cell_readers(struct cell cell, size_t *count)
{
    if (cell_has_list(cell)) {
        *count = cell_list(cell)->count;
        return cell_list(cell)->marks;
    }
    *count = min_u64(*cell_tail(cell), cell.room);
    return &cell.words[1];
}

/* Keeps the first `count` readers. A list stays with its cell, which is likely to fill it again. */
static ALWAYS_INLINE void cell_keep_readers(struct cell cell, size_t count)
{
    if (cell_has_list(cell))
        cell_list(cell)->count = (uint32_t)count;
    else if (count < cell.room)
        *cell_tail(cell) = count;
}

/* Adds a reader, unless there is no room. */
static ALWAYS_INLINE bool cell_try_append(struct cell cell, uint64_t mark)
{
    uint64_t count = *cell_tail(cell);
    if (count < TICK) {
        *cell_tail(cell) = count + 1;
        cell.words[1 + count] = mark;
        return true;
    }
    if (!cell_has_list(cell) || cell_list(cell)->count == cell_list(cell)->capacity)
        return false;
    cell_list(cell)->marks[cell_list(cell)->count++] = mark;
    return true;
}

static ALWAYS_INLINE unsigned line_widenings(const struct line *line)
{
    return (uintptr_t)line->cells & WIDENINGS_MASK;
}

static ALWAYS_INLINE struct cell line_cell(const struct line *line, size_t index)
{
    unsigned widenings = line_widenings(line);
    char *words = line->cells - widenings + (index << NARROWEST_CELL_ORDER << widenings);
    return (struct cell){(uint64_t *)words, ((size_t)2 << widenings) - 1};
}

static ALWAYS_INLINE unsigned line_cell_count(const struct line *line)
{
    return (unsigned)__builtin_popcountll(line->starts);
}

/* The index of the cell that holds a byte. */
static ALWAYS_INLINE unsigned line_index_at(const struct line *line, unsigned offset)
{
    return (unsigned)__builtin_popcountll(line->starts << (63 - offset)) - 1;
}

/* The bytes from `offset` to the end of its cell. */
static ALWAYS_INLINE unsigned line_width_from(const struct line *line, unsigned offset)
{
    return (unsigned)__builtin_ctzll((line->starts >> 1 | UINT64_C(1) << 63) >> offset) + 1;
}

static ALWAYS_INLINE bool line_has_cell(const struct line *line, unsigned offset, unsigned size)
{
    return (line->starts >> offset & 1) && line_width_from(line, offset) == size;
}

/* Functions that return false have run out of memory, and leave the line safe to destroy. */

/* Splits cells so that whole cells cover the bytes exactly. */
bool sd3i_line_isolate(struct slab *slab, struct line *line, unsigned offset, unsigned size);

/* Makes the isolated bytes one cell, with the past of their first. */
bool sd3i_line_join(struct slab *slab, struct line *line, unsigned offset, unsigned size);

/* Gives back the line's memory, and leaves it with no past. */
void sd3i_line_clear(struct slab *slab, struct line *line);

/* Gives a cell about twice the room for readers. Views of the line's cells become stale. */
bool sd3i_line_grow_cell(struct slab *slab, struct line *line, unsigned index);

#endif
