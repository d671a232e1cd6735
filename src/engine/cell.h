/*
 * cell.h - the contract's rules, applied to one cell.
 *
 * A write depends on the newest read of each site in each span. Keeping exactly those would cost a
 * search on every read. Instead reads are appended, and a list is thinned when it fills or is used.
 */
#ifndef SD3_ENGINE_CELL_H
#define SD3_ENGINE_CELL_H

#include "engine/shard.h"

/* Drops each mark that a newer one of the same site and span makes redundant. */
void sd3i_cell_thin_readers(struct shard *shard, struct reader_list *list);

/* Adds a mark that is no older than any that the cell has. */
void sd3i_cell_add_reader(struct shard *shard, struct cell *cell, uint64_t mark);

/* Notes the loops that free what the cell's marks used in an earlier iteration. */
void sd3i_cell_note_free(struct shard *shard, struct cell *cell);

static ALWAYS_INLINE void note_dependence(struct shard *shard, unsigned type, uint64_t source,
                                          uint32_t sink, uint64_t bytes)
{
    const struct span *span = timeline_span_of(&shard->timeline, source);
    struct record *record =
        records_at(&shard->records, type, span->key | record_key(source & SITE_MASK, sink, 0));
    record->bytes += bytes;
    if (span->iteration)
        timeline_note_distance(&shard->timeline, span, source, record);
}

static ALWAYS_INLINE void cell_read(struct shard *shard, struct cell *cell, uint32_t site,
                                    uint64_t bytes)
{
    if (cell->writer)
        note_dependence(shard, SD3_RAW, cell->writer, site, bytes);

    uint64_t mark = shard->timeline.now | site;
    if (cell_has_list(cell)) {
        struct reader_list *list = cell_list(cell);
        if (LIKELY(list->count < list->capacity)) {
            list->marks[list->count++] = mark;
            return;
        }
    } else if (!cell->readers) {
        cell->readers = mark;
        return;
    }
    sd3i_cell_add_reader(shard, cell, mark);
}

/* An emptied list stays with its cell, which is likely to be read as often again. */
static ALWAYS_INLINE void cell_forget_readers(struct cell *cell)
{
    if (cell_has_list(cell))
        cell_list(cell)->count = 0;
    else
        cell->readers = 0;
}

static ALWAYS_INLINE void cell_write(struct shard *shard, struct cell *cell, uint32_t site,
                                     uint64_t bytes)
{
    if (cell->writer)
        note_dependence(shard, SD3_WAW, cell->writer, site, bytes);
    cell->writer = shard->timeline.now | site;

    if (cell_has_list(cell) && cell_list(cell)->count > 1)
        sd3i_cell_thin_readers(shard, cell_list(cell));
    size_t count;
    const uint64_t *readers = cell_readers(cell, &count);
    for (size_t i = 0; i < count; i++)
        note_dependence(shard, SD3_WAR, readers[i], site, bytes);
    cell_forget_readers(cell);
}

#endif
