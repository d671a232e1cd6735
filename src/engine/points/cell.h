/* cell.h - the contract's rules, applied to one cell. */
#ifndef SD3_ENGINE_CELL_H
#define SD3_ENGINE_CELL_H

#include "engine/points/thin.h"

#include <string.h>

static ALWAYS_INLINE bool has_one_site(const uint64_t *words, size_t room, uint64_t coming)
{
    uint64_t differences = 0;
#pragma GCC unroll 7
    for (size_t i = 0; i < room; i++)
        differences |= words[i] ^ coming;
    return !(differences & SITE_MASK);
}

/* A quick thinning for the reads of one site: it drops only those in the span of the newest. */
static ALWAYS_INLINE size_t thin_last_span(const struct shard *shard, uint64_t *words, size_t room)
{
    uint64_t newest = words[room - 1], floor = timeline_span_of(&shard->timeline, newest)->floor;
    size_t older = 0;
#pragma GCC unroll 7
    for (size_t i = 0; i < room - 1; i++)
        older += words[i] < floor;
    words[older] = newest;
    return older + 1;
}

static NOINLINE size_t thin_fully(struct shard *shard, struct marks marks, uint64_t coming)
{
    struct walk walk = start_walk(shard);
    is_newest(shard, &walk, coming);
    return thin_marks(shard, &walk, marks);
}

/* Thins a full room before a mark is added. Returns how much of it is left in use. */
static ALWAYS_INLINE size_t thin_room(struct shard *shard, uint64_t *words, size_t room,
                                      uint64_t coming)
{
    size_t kept = has_one_site(words, room, coming) ? thin_last_span(shard, words, room) : room;
    return kept <= (room + 1) / 2 ? kept : thin_fully(shard, (struct marks){words, kept}, coming);
}

/* A share of each room stays free, so that thinning costs a constant for each read. */
static ALWAYS_INLINE bool make_room_in_widest(struct shard *shard, struct cell *cell, uint64_t mark)
{
    struct reader_list *list = cell_list(cell, MOST_ROOM);
    if (!list) {
        size_t kept = thin_room(shard, cell_words(cell, MOST_ROOM), MOST_ROOM, mark);
        cell_set_used(cell, MOST_ROOM, kept);
        return kept <= MOST_ROOM - 3 || sd3i_cell_spill(&shard->slab, cell, true);
    }
    bool grows = false;
    if (list->capacity - list->count < MOST_ROOM - 1) {
        struct walk walk = start_walk(shard);
        list->count = (uint32_t)thin_marks(shard, &walk, cell_spilled(cell, MOST_ROOM));
        grows = list->count + MOST_ROOM > list->capacity - list->count / 2;
    }
    return sd3i_cell_spill(&shard->slab, cell, grows);
}

static NOINLINE void add_to_widest(struct shard *shard, struct cell *cell, uint64_t mark)
{
    if (!make_room_in_widest(shard, cell, mark))
        sd3i_records_fail(&shard->records, SD3_E_MEMORY);
    cell_try_append(cell, mark);
}

static NOINLINE void widen_and_add(struct shard *shard, struct line *line, struct cell *cell,
                                   uint64_t mark)
{
    size_t index = (size_t)((char *)cell - (char *)line_cell(line, 0)) >> line_cell_order(line);
    if (!sd3i_line_widen(&shard->slab, line))
        sd3i_records_fail(&shard->records, SD3_E_MEMORY);
    cell_try_append(line_cell(line, index), mark);
}

static NOINLINE void add_to_middling(struct shard *shard, struct line *line, struct cell *cell,
                                     uint64_t mark)
{
    const size_t room = room_of_order(WIDEST_CELL_ORDER - 1);
    cell_set_used(cell, room, thin_room(shard, cell_words(cell, room), room, mark));
    if (!cell_try_append(cell, mark))
        widen_and_add(shard, line, cell, mark);
}

/* Adds a mark that is no older than any that the cell has. The line's cells may move. */
static ALWAYS_INLINE void cell_add_reader(struct shard *shard, struct line *line, struct cell *cell,
                                          uint64_t mark)
{
    if (cell_try_append(cell, mark))
        return;
    if (line_cell_order(line) == WIDEST_CELL_ORDER)
        add_to_widest(shard, cell, mark);
    else if (line_cell_order(line) > NARROWEST_CELL_ORDER)
        add_to_middling(shard, line, cell, mark);
    else if ((mark ^ cell->tail) & SITE_MASK || cell->tail < shard->timeline.top->floor)
        widen_and_add(shard, line, cell, mark);
    else
        cell->tail = mark;
}

/* The later access of a dependence. */
struct sink {
    uint64_t key; /* Its site, as part of a record's key. */
    uint64_t bytes;
};

static ALWAYS_INLINE struct sink sink_of(uint32_t site, uint64_t bytes)
{
    return (struct sink){record_key(0, site, 0), bytes};
}

static ALWAYS_INLINE void note_in_span(struct shard *shard, unsigned type, uint64_t source,
                                       const struct span *span, struct sink sink)
{
    struct record *record =
        records_at(&shard->records, type, span->key | sink.key | (source & SITE_MASK));
    if (UNLIKELY(__builtin_add_overflow(record->bytes, sink.bytes, &record->bytes)))
        sd3i_records_fail(&shard->records, SD3_E_LIMIT);
    if (span_is_carried(span))
        timeline_note_distance(&shard->timeline, span, source, record);
}

/* A source of 0 is none. */
static ALWAYS_INLINE void note_dependence(struct shard *shard, unsigned type, uint64_t source,
                                          struct sink sink)
{
    if (source)
        note_in_span(shard, type, source, timeline_span_of(&shard->timeline, source), sink);
}

/* The line's cells may move. */
static ALWAYS_INLINE void cell_read(struct shard *shard, struct line *line, struct cell *cell,
                                    uint32_t site, uint64_t bytes)
{
    note_dependence(shard, SD3_RAW, cell->writer, sink_of(site, bytes));
    cell_add_reader(shard, line, cell, shard->timeline.now | site);
}

static ALWAYS_INLINE void note_readers(struct shard *shard, struct walk *walk, struct marks readers,
                                       struct sink sink)
{
    for (const uint64_t *next = readers.items + readers.count; next != readers.items;) {
        uint64_t mark = *--next;
        if (is_newest(shard, walk, mark))
            note_in_span(shard, SD3_WAR, mark, walk->span, sink);
    }
}

static NOINLINE void note_all_readers(struct shard *shard, struct marks readers, struct sink sink)
{
    struct walk walk = start_walk(shard);
    note_readers(shard, &walk, readers, sink);
}

static NOINLINE void write_over_list(struct shard *shard, struct cell *cell, struct sink sink)
{
    struct walk walk = start_walk(shard);
    note_readers(shard, &walk, cell_newest(cell, MOST_ROOM), sink);
    note_readers(shard, &walk, cell_spilled(cell, MOST_ROOM), sink);
    cell_drop_readers(&shard->slab, cell, MOST_ROOM);
}

static ALWAYS_INLINE void cell_write(struct shard *shard, struct cell *cell, size_t room,
                                     uint32_t site, uint64_t bytes)
{
    struct sink sink = sink_of(site, bytes);
    struct marks readers = {cell_words(cell, room), cell_used(cell, room)};
    uint64_t writer = cell->writer, first = *readers.items;
    cell->writer = shard->timeline.now | site;
    note_dependence(shard, SD3_WAW, writer, sink);
    if (readers.count == 0)
        return;
    if (UNLIKELY(first >= READERS_LISTED)) {
        write_over_list(shard, cell, sink);
        return;
    }
    if (readers.count == 1)
        note_dependence(shard, SD3_WAR, first, sink);
    else
        note_all_readers(shard, readers, sink);
    cell->tail = room - 1;
}

static ALWAYS_INLINE void note_freed(struct shard *shard, struct marks marks)
{
    for (size_t i = 0; i < marks.count; i++) {
        const struct span *span = timeline_span_of(&shard->timeline, marks.items[i]);
        if (span_is_carried(span))
            records_at(&shard->records, LATE_FREE, span->key | (marks.items[i] & SITE_MASK));
    }
}

static NOINLINE void note_old_cell_freed(struct shard *shard, struct cell *cell, size_t room)
{
    note_freed(shard, cell_written(cell));
    note_freed(shard, cell_newest(cell, room));
    note_freed(shard, cell_spilled(cell, room));
}

/* Notes the loops that free what the cell's marks used in an earlier iteration. */
static ALWAYS_INLINE void cell_note_free(struct shard *shard, struct cell *cell, size_t room)
{
    /* Most of what is freed is on the stack, and is unused or was written in
       this very iteration. */
    if (cell->writer ? cell->writer < shard->timeline.top->floor : cell->tail != room - 1)
        note_old_cell_freed(shard, cell, room);
}

static ALWAYS_INLINE void cell_forget(struct shard *shard, struct cell *cell, size_t room)
{
    cell->writer = 0;
    cell_drop_readers(&shard->slab, cell, room);
}

#endif
