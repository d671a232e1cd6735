/*
 * table.h - the point table's storage: what each byte remembers, in cells of any width.
 *
 * A line covers 64 bytes of the program's memory. Its cells divide those bytes wherever accesses
 * have begun or ended, so a `char` beside a `double` costs one cell each. Bit b of `starts` says
 * that a cell starts at byte b, and counting the bits below finds it. All bytes of a cell share
 * one past.
 *
 * The table is bound by cache misses, so a cell keeps its newest readers beside its writer. All
 * cells of a line have room for 1, 3 or 7 of them. A cell that needs more spills them to a list.
 */
#ifndef SD3_ENGINE_TABLE_H
#define SD3_ENGINE_TABLE_H

#include "engine/points/slab.h"
#include "engine/points/timeline.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
    PAGE_LINES = 64,
    PAGE_BYTES = LINE_BYTES * PAGE_LINES,
    NARROWEST_CELL_ORDER = 4,
    WIDEST_CELL_ORDER = 6,
    MOST_ROOM = 7,
    CELL_ORDER_MASK = 7
};

/* Marks, oldest first. */
struct reader_list {
    uint32_t count;
    uint32_t capacity;
    uint64_t marks[];
};

#define READERS_LISTED (UINT64_C(1) << 63)

/*
 * The end of a cell, which is all that a read needs to know. The cell's room for readers ends with
 * `tail`, and holds the marks of the reads since the last write, oldest first. The first may
 * instead be READERS_LISTED plus the address of a list of older ones.
 */
struct cell {
    /* Until a mark needs it, the number of free words before it, which is below any mark. */
    uint64_t tail;
    uint64_t writer; /* Or 0. */
};

/* All zero is a line with no past. Otherwise bit 0 of `starts` is set, or the line is packed. */
struct line {
    uint64_t starts;
    char *cells; /* The first `struct cell`, plus the order of a cell's size. */
};

/* Marks, oldest first. */
struct marks {
    uint64_t *items;
    size_t count;
};

static ALWAYS_INLINE size_t room_of_order(unsigned order)
{
    return ((size_t)1 << order) / sizeof(uint64_t) - 1;
}

/* The start of the cell's room. */
static ALWAYS_INLINE uint64_t *cell_words(struct cell *cell, size_t room)
{
    return (uint64_t *)((char *)cell - (room - 1) * sizeof(uint64_t));
}

/* How much of the room is in use. */
static ALWAYS_INLINE size_t cell_used(const struct cell *cell, size_t room)
{
    return room - (cell->tail < TICK ? cell->tail + 1 : 0);
}

static ALWAYS_INLINE void cell_set_used(struct cell *cell, size_t room, size_t used)
{
    if (used < room)
        cell->tail = room - 1 - used;
}

/* Adds a reader, unless there is no room. */
static ALWAYS_INLINE bool cell_try_append(struct cell *cell, uint64_t mark)
{
    uint64_t tail = cell->tail;
    if (UNLIKELY(tail >= TICK))
        return false;
    cell->tail = tail - 1;
    *cell_words(cell, tail + 1) = mark;
    return true;
}

static ALWAYS_INLINE struct reader_list *list_in(uint64_t word)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a word is a mark or an address. */
    return (struct reader_list *)(uintptr_t)(word - READERS_LISTED);
}

/* The cell's list, or NULL. The first word of an empty room never looks like one. */
static ALWAYS_INLINE struct reader_list *cell_list(struct cell *cell, size_t room)
{
    uint64_t first = *cell_words(cell, room);
    return UNLIKELY(first >= READERS_LISTED) ? list_in(first) : NULL;
}

static ALWAYS_INLINE struct marks cell_written(struct cell *cell)
{
    return (struct marks){&cell->writer, cell->writer != 0};
}

/* The readers that are in the cell itself. */
static ALWAYS_INLINE struct marks cell_newest(struct cell *cell, size_t room)
{
    uint64_t *words = cell_words(cell, room);
    bool has_list = *words >= READERS_LISTED;
    return (struct marks){words + has_list, cell_used(cell, room) - has_list};
}

static ALWAYS_INLINE struct marks cell_spilled(struct cell *cell, size_t room)
{
    struct reader_list *list = cell_list(cell, room);
    return list ? (struct marks){list->marks, list->count} : (struct marks){NULL, 0};
}

void sd3i_cell_drop_list(struct slab *slab, struct cell *cell, size_t room);

static ALWAYS_INLINE void cell_drop_readers(struct slab *slab, struct cell *cell, size_t room)
{
    if (cell_list(cell, room))
        sd3i_cell_drop_list(slab, cell, room);
    cell->tail = room - 1;
}

static ALWAYS_INLINE unsigned line_cell_order(const struct line *line)
{
    return (uintptr_t)line->cells & CELL_ORDER_MASK;
}

static ALWAYS_INLINE size_t line_room(const struct line *line)
{
    return room_of_order(line_cell_order(line));
}

static ALWAYS_INLINE struct cell *line_cell(const struct line *line, size_t index)
{
    unsigned order = line_cell_order(line);
    return (struct cell *)(line->cells - order + (index << order));
}

static ALWAYS_INLINE unsigned count_bits(uint64_t bits)
{
#if defined __x86_64__ && !defined __POPCNT__
    /* The builtin would be a call. */
    bits -= bits >> 1 & UINT64_MAX / 3;
    bits = (bits & UINT64_MAX / 5) + (bits >> 2 & UINT64_MAX / 5);
    return (unsigned)(((bits + (bits >> 4)) & UINT64_MAX / 17) * (UINT64_MAX / 255) >> 56);
#else
    return (unsigned)__builtin_popcountll(bits);
#endif
}

static ALWAYS_INLINE unsigned line_cell_count(const struct line *line)
{
    return count_bits(line->starts);
}

/* How many cells start before a byte. */
static ALWAYS_INLINE unsigned line_cells_before(const struct line *line, unsigned offset)
{
    return count_bits(line->starts & ((UINT64_C(1) << offset) - 1));
}

/* The width of the cell that starts at a byte, or 0 if none does. The first cell's bit, rotated,
   ends the last. */
static ALWAYS_INLINE unsigned line_width_at(const struct line *line, unsigned offset)
{
    uint64_t later = (line->starts >> offset | line->starts << (-offset & 63)) - 1;
#ifdef __BMI__
    return (unsigned)__builtin_ia32_tzcnt_u64(later);
#else
    return later ? (unsigned)__builtin_ctzll(later) : LINE_BYTES;
#endif
}

/* Whether whole cells cover the bytes exactly. */
static ALWAYS_INLINE bool line_isolates(const struct line *line, unsigned offset, unsigned size)
{
    return line->starts >> offset & line->starts >> (offset + size) % LINE_BYTES & 1;
}

/* Asks for all of a line's cells to be cached. */
static ALWAYS_INLINE void line_fetch(const struct line *line)
{
    for (size_t at = 0, end = line_cell_count(line) << line_cell_order(line); at < end; at += 64)
        __builtin_prefetch(line->cells + at);
}

/* Calls an inline function whose last argument is a cell order, so that it can be specialized. */
#define WITH_CONSTANT_ORDER(order, function, ...)                                  \
    ((order) == NARROWEST_CELL_ORDER ? function(__VA_ARGS__, NARROWEST_CELL_ORDER) \
     : (order) == WIDEST_CELL_ORDER  ? function(__VA_ARGS__, WIDEST_CELL_ORDER)    \
                                     : function(__VA_ARGS__, WIDEST_CELL_ORDER - 1))

/* Functions that return false have run out of memory, and leave the line safe to destroy. Those
   that take a line may move its cells. */

/* Points the line at room for as many cells as it has starts. Their contents are undefined. */
bool sd3i_line_take_cells(struct slab *slab, struct line *line, unsigned cell_order);

/* Starts new cells at the bits of `starts` that the line lacks. Each gets the past of its bytes. */
bool sd3i_line_split(struct slab *slab, struct line *line, uint64_t starts);

/* Splits cells so that the line isolates the bytes. */
bool sd3i_line_isolate(struct slab *slab, struct line *line, unsigned offset, unsigned size);

/* Makes the isolated bytes one cell, with the past of their first. The others have no lists. */
bool sd3i_line_join(struct slab *slab, struct line *line, unsigned offset, unsigned size);

/* Gives back the line's memory, and leaves it with no past. */
void sd3i_line_clear(struct slab *slab, struct line *line);

/* Doubles the size of the cells, which must not be the widest. */
bool sd3i_line_widen(struct slab *slab, struct line *line);

/* Moves a widest cell's newest readers to its list, which it gets or doubles if `grows`. */
bool sd3i_cell_spill(struct slab *slab, struct cell *cell, bool grows);

/* Makes a widest cell's readers a new list, and returns its `count` marks to be set, or NULL. */
uint64_t *sd3i_cell_make_list(struct slab *slab, struct cell *cell, size_t count);

/* Replaces the list that a word names by a copy. */
bool sd3i_copy_list(struct slab *slab, uint64_t *word);

/* Copies a cell, given by the start of its room, with its list. */
static ALWAYS_INLINE bool cell_copy(struct slab *slab, uint64_t *to, const uint64_t *from,
                                    unsigned order)
{
    memcpy(to, from, (size_t)1 << order);
    return order < WIDEST_CELL_ORDER || LIKELY(*from < READERS_LISTED) || sd3i_copy_list(slab, to);
}

#endif
