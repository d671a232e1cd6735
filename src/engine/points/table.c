#include "engine/points/table.h"

/* Some room is spare, so that not every split moves the cells. */
static size_t bytes_for(uint64_t starts, unsigned cell_order)
{
    return (size_t)((count_bits(starts) + 3) & ~3u) << cell_order;
}

static size_t bytes_of_cells(const struct line *line)
{
    return bytes_for(line->starts, line_cell_order(line));
}

static size_t bytes_of_list(size_t capacity)
{
    return sizeof(struct reader_list) + capacity * sizeof(uint64_t);
}

static uint64_t *line_words(const struct line *line, size_t index)
{
    return cell_words(line_cell(line, index), line_room(line));
}

bool sd3i_line_take_cells(struct slab *slab, struct line *line, unsigned cell_order)
{
    char *cells = sd3i_slab_take(slab, bytes_for(line->starts, cell_order));
    if (cells)
        line->cells = cells + ((size_t)1 << cell_order) - sizeof(struct cell) + cell_order;
    return cells;
}

static void give_cells(struct slab *slab, const struct line *line)
{
    sd3i_slab_give(slab, line_words(line, 0), bytes_of_cells(line));
}

/* Gives the line other starts, and another block if its own is of the wrong size. */
static ALWAYS_INLINE bool resize(struct slab *slab, struct line *line, uint64_t starts)
{
    struct line resized = {starts, line->cells};
    if (slab_rounded(bytes_of_cells(&resized)) != slab_rounded(bytes_of_cells(line)) &&
        !sd3i_line_take_cells(slab, &resized, line_cell_order(line)))
        return false;
    *line = resized;
    return true;
}

/* A list with room for `wanted` marks, or NULL. It has those of `old`, if any. */
static struct reader_list *make_list(struct slab *slab, size_t wanted,
                                     const struct reader_list *old)
{
    size_t bytes = slab_rounded(bytes_of_list(wanted));
    struct reader_list *list = wanted < UINT32_MAX / 2 ? sd3i_slab_take(slab, bytes) : NULL;
    if (!list)
        return NULL;
    list->count = 0;
    if (old)
        memcpy(list, old, bytes_of_list(old->count));
    list->capacity = (uint32_t)((bytes - sizeof *list) / sizeof *list->marks);
    return list;
}

static void give_list(struct slab *slab, struct reader_list *list)
{
    sd3i_slab_give(slab, list, bytes_of_list(list->capacity));
}

static void set_list(struct cell *cell, const struct reader_list *list)
{
    *cell_words(cell, MOST_ROOM) = READERS_LISTED + (uintptr_t)list;
    cell_set_used(cell, MOST_ROOM, 1);
}

uint64_t *sd3i_cell_make_list(struct slab *slab, struct cell *cell, size_t count)
{
    struct reader_list *list = make_list(slab, count, NULL);
    if (!list)
        return NULL;
    list->count = (uint32_t)count;
    set_list(cell, list);
    return list->marks;
}

bool sd3i_copy_list(struct slab *slab, uint64_t *word)
{
    const struct reader_list *copy = make_list(slab, list_in(*word)->count, list_in(*word));
    *word = copy ? READERS_LISTED + (uintptr_t)copy : TICK;
    return copy;
}

void sd3i_cell_drop_list(struct slab *slab, struct cell *cell, size_t room)
{
    give_list(slab, cell_list(cell, room));
    *cell_words(cell, room) = 0;
}

bool sd3i_cell_spill(struct slab *slab, struct cell *cell, bool grows)
{
    struct marks newest = cell_newest(cell, MOST_ROOM);
    struct reader_list *list = cell_list(cell, MOST_ROOM);
    if (grows) {
        struct reader_list *old = list;
        list = make_list(slab, 2 * ((old ? old->count : 0) + newest.count), old);
        if (!list)
            return false;
        if (old)
            give_list(slab, old);
    }
    for (size_t i = 0; i < newest.count; i++)
        list->marks[list->count + i] = newest.items[i];
    list->count += (uint32_t)newest.count;
    set_list(cell, list);
    return true;
}

static ALWAYS_INLINE void widen_cells(uint64_t *to, const uint64_t *from, size_t count, size_t room)
{
    for (; count > 0; count--, from += room + 1, to += 2 * (room + 1)) {
        const struct cell *original = (const struct cell *)&from[room - 1];
        memcpy(to, from, (room + 1) * sizeof *to);
        *(struct cell *)&to[2 * room] =
            (struct cell){2 * room - cell_used(original, room), original->writer};
    }
}

bool sd3i_line_widen(struct slab *slab, struct line *line)
{
    struct line old = *line;
    unsigned count = line_cell_count(&old), order = line_cell_order(&old);
    if (!sd3i_line_take_cells(slab, line, order + 1))
        return false;
    if (order == NARROWEST_CELL_ORDER)
        widen_cells(line_words(line, 0), line_words(&old, 0), count, 1);
    else
        widen_cells(line_words(line, 0), line_words(&old, 0), count, 3);
    give_cells(slab, &old);
    return true;
}

/* Fills the cells of `line` from those of the coarser `old`. It goes from the end, so that cells
   can move within one block. */
static ALWAYS_INLINE bool spread_cells(struct slab *slab, const struct line *line,
                                       const struct line *old, unsigned order)
{
    size_t room = room_of_order(order);
    uint64_t *to = line_words(line, line_cell_count(line) - 1);
    uint64_t *from = line_words(old, line_cell_count(old) - 1);
    bool copied = true;
    for (uint64_t starts = line->starts; to != from;) {
        uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(starts));
        bool is_new = !(old->starts & bit);
        if (is_new)
            copied &= cell_copy(slab, to, from, order);
        else
            memcpy(to, from, (size_t)1 << order);
        starts ^= bit;
        if (!starts)
            break;
        to -= room + 1;
        from -= is_new ? 0 : room + 1;
    }
    return copied;
}

static bool start_line(struct slab *slab, struct line *line, uint64_t starts)
{
    struct line fresh = {starts};
    if (!sd3i_line_take_cells(slab, &fresh, NARROWEST_CELL_ORDER))
        return false;
    *line = fresh;
    memset(line_cell(line, 0), 0, count_bits(starts) * sizeof(struct cell));
    return true;
}

bool sd3i_line_split(struct slab *slab, struct line *line, uint64_t starts)
{
    struct line old = *line;
    starts |= old.starts | 1;
    if (starts == old.starts)
        return true;
    if (!old.starts)
        return start_line(slab, line, starts);
    if (!resize(slab, line, starts))
        return false;
    bool copied = WITH_CONSTANT_ORDER(line_cell_order(line), spread_cells, slab, line, &old);
    if (line->cells != old.cells)
        give_cells(slab, &old);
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
    return line_isolates(line, offset, size) ||
           sd3i_line_split(slab, line,
                           UINT64_C(1) << offset | UINT64_C(2) << (offset + size - 1) |
                               guess_array(line->starts, offset, size));
}

bool sd3i_line_join(struct slab *slab, struct line *line, unsigned offset, unsigned size)
{
    struct line old = *line;
    uint64_t starts = old.starts & ~((UINT64_MAX >> (LINE_BYTES - size) & ~UINT64_C(1)) << offset);
    unsigned order = line_cell_order(line), count = count_bits(starts);
    unsigned kept = line_cells_before(line, offset) + 1, joined = count_bits(old.starts ^ starts);

    if (!resize(slab, line, starts))
        return false;
    if (count > kept)
        memmove(line_words(line, kept), line_words(&old, kept + joined),
                (size_t)(count - kept) << order);
    if (line->cells != old.cells) {
        memcpy(line_words(line, 0), line_words(&old, 0), (size_t)kept << order);
        give_cells(slab, &old);
    }
    return true;
}

void sd3i_line_clear(struct slab *slab, struct line *line)
{
    if (!line->starts)
        return;
    if (line_cell_order(line) == WIDEST_CELL_ORDER)
        for (unsigned i = line_cell_count(line); i-- > 0;)
            cell_drop_readers(slab, line_cell(line, i), MOST_ROOM);
    give_cells(slab, line);
    *line = (struct line){0};
}
