#include "engine/points/cell.h"

size_t sd3i_cell_thin_readers(struct shard *shard, struct cell cell)
{
    size_t count;
    uint64_t *marks = cell_readers(cell, &count);
    uint64_t *kept_since = shard->kept_since.items, *kept = marks + count;
    for (size_t i = count; i-- > 0;) {
        uint64_t *since = &kept_since[marks[i] & SITE_MASK];
        if (marks[i] >= *since - 1)
            continue;
        *since = timeline_span_of(&shard->timeline, marks[i])->floor + 1;
        *--kept = marks[i];
    }

    count -= (size_t)(kept - marks);
    for (size_t i = 0; i < count; i++) {
        kept_since[kept[i] & SITE_MASK] = 0;
        marks[i] = kept[i];
    }
    cell_keep_readers(cell, count);
    return count;
}

/* Whether the newer of two marks makes the older redundant. */
static ALWAYS_INLINE bool supersedes(const struct shard *shard, uint64_t newer, uint64_t older)
{
    return ((newer ^ older) & SITE_MASK) == 0 &&
           older >= timeline_span_of(&shard->timeline, newer)->floor;
}

void sd3i_cell_add_when_full(struct shard *shard, struct line *line, unsigned index, uint64_t mark)
{
    struct cell cell = line_cell(line, index);
    size_t room;
    uint64_t *marks = cell_readers(cell, &room);
    if (supersedes(shard, mark, marks[room - 1])) {
        marks[room - 1] = mark;
        return;
    }
    /* A share of the room stays free, so that thinning costs a constant for each read. */
    if ((room == 1 ||
         sd3i_cell_thin_readers(shard, cell) > (cell_has_list(cell) ? room / 2 : room * 3 / 4)) &&
        !sd3i_line_grow_cell(&shard->slab, line, index))
        shard->records.status = SD3_E_MEMORY;
    cell_try_append(line_cell(line, index), mark);
}

static void note_free_of(struct shard *shard, uint64_t mark)
{
    const struct span *span = timeline_span_of(&shard->timeline, mark);
    if (span->iteration)
        records_at(&shard->records, LATE_FREE, span->key | record_key(mark & SITE_MASK, 0, 0));
}

void sd3i_cell_note_free(struct shard *shard, struct cell cell)
{
    if (*cell_writer(cell))
        note_free_of(shard, *cell_writer(cell));
    size_t count;
    const uint64_t *readers = cell_readers(cell, &count);
    for (size_t i = 0; i < count; i++)
        note_free_of(shard, readers[i]);
}
