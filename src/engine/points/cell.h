/*
 * cell.h - the contract's rules, applied to one cell.
 *
 * A write depends on the newest read of each site in each span. Keeping exactly those would cost a
 * search on every read. Instead reads are appended, and thinned when their room is full or a write
 * comes.
 */
#ifndef SD3_ENGINE_CELL_H
#define SD3_ENGINE_CELL_H

#include "engine/points/shard.h"

/* Drops each reader that a newer one of the same site and span makes redundant. Returns how many
   are left. */
size_t sd3i_cell_thin_readers(struct shard *shard, struct cell cell);

/* Adds a mark, no older than any that it has, to a cell with no room. Views become stale. */
void sd3i_cell_add_when_full(struct shard *shard, struct line *line, unsigned index, uint64_t mark);

/* Notes the loops that free what the cell's marks used in an earlier iteration. */
void sd3i_cell_note_free(struct shard *shard, struct cell cell);

static ALWAYS_INLINE void note_dependence(struct shard *shard, unsigned type, uint64_t source,
                                          uint32_t sink, uint64_t bytes)
{
    const struct span *span = timeline_span_of(&shard->timeline, source);
    struct record *record =
        records_at(&shard->records, type, span->key | record_key(source & SITE_MASK, sink, 0));
    if (UNLIKELY(__builtin_add_overflow(record->bytes, bytes, &record->bytes)))
        shard->records.status = SD3_E_LIMIT;
    if (span->iteration)
        timeline_note_distance(&shard->timeline, span, source, record);
}

static ALWAYS_INLINE void cell_add_reader(struct shard *shard, struct line *line, unsigned index,
                                          uint64_t mark)
{
    if (!cell_try_append(line_cell(line, index), mark))
        sd3i_cell_add_when_full(shard, line, index, mark);
}

static ALWAYS_INLINE void cell_read(struct shard *shard, struct line *line, unsigned index,
                                    uint32_t site, uint64_t bytes)
{
    uint64_t writer = *cell_writer(line_cell(line, index));
    cell_add_reader(shard, line, index, shard->timeline.now | site);
    if (writer)
        note_dependence(shard, SD3_RAW, writer, site, bytes);
}

static ALWAYS_INLINE void cell_write(struct shard *shard, struct cell cell, uint32_t site,
                                     uint64_t bytes)
{
    if (*cell_writer(cell))
        note_dependence(shard, SD3_WAW, *cell_writer(cell), site, bytes);
    *cell_writer(cell) = shard->timeline.now | site;

    size_t count;
    const uint64_t *readers = cell_readers(cell, &count);
    if (count > 1)
        count = sd3i_cell_thin_readers(shard, cell);
    for (size_t i = 0; i < count; i++)
        note_dependence(shard, SD3_WAR, readers[i], site, bytes);
    cell_keep_readers(cell, 0);
}

#endif
