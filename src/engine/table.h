/*
 * table.h - the point table's storage: what each byte remembers, in cells of any width.
 *
 * A line covers 64 bytes of the program's memory. Its cells divide those bytes wherever accesses
 * have begun or ended, so a `char` beside a `double` costs one cell each. Bit b of `starts` says
 * that a cell starts at byte b, and counting the bits below finds it. All bytes of a cell share
 * one past.
 */
#ifndef SD3_ENGINE_TABLE_H
#define SD3_ENGINE_TABLE_H

#include "engine/slab.h"

enum {
    LINE_BYTES = 64,
    PAGE_LINES = 64,
    PAGE_BYTES = LINE_BYTES * PAGE_LINES
};

/* Marks, oldest first. A block of 2^order bytes. */
struct reader_list {
    uint32_t count;
    uint32_t capacity;
    uint64_t marks[];
};

#define READERS_LISTED (UINT64_C(1) << 63)

struct cell {
    uint64_t writer;  /* The mark of the last write, or 0. */
    uint64_t readers; /* The reads since: 0, one mark, or READERS_LISTED and a list's address. */
};

/* All zero is a line with no past. Otherwise bit 0 of `starts` is set. */
struct line {
    uint64_t starts;
    struct cell *cells; /* Room for their number, rounded up to a power of two. */
};

static inline struct reader_list *cell_list(const struct cell *cell)
{
    return (struct reader_list *)(uintptr_t)(cell->readers - READERS_LISTED); /* NOLINT */
}

static inline bool cell_has_list(const struct cell *cell)
{
    return cell->readers >= READERS_LISTED;
}

/* The cell's readers as an array, however they are stored. */
static inline uint64_t *cell_readers(struct cell *cell, size_t *count)
{
    *count = cell_has_list(cell) ? cell_list(cell)->count : cell->readers != 0;
    return cell_has_list(cell) ? cell_list(cell)->marks : &cell->readers;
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

/* Gives a cell that has readers room for more: a list, or one twice as large. */
bool sd3i_cell_grow_readers(struct slab *slab, struct cell *cell);

#endif
