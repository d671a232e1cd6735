#include "engine/cell.h"

void sd3i_cell_thin_readers(struct shard *shard, struct reader_list *list)
{
    uint64_t *kept_since = shard->kept_since.items;
    uint64_t *end = list->marks + list->count, *kept = end;
    for (const uint64_t *next = end; next > list->marks;) {
        uint64_t mark = *--next;
        uint64_t *since = &kept_since[mark & SITE_MASK];
        if (mark >= *since - 1)
            continue;
        *since = timeline_span_of(&shard->timeline, mark)->floor + 1;
        *--kept = mark;
    }

    list->count = (uint32_t)(end - kept);
    for (uint64_t *to = list->marks; kept < end; kept++) {
        kept_since[*kept & SITE_MASK] = 0;
        *to++ = *kept;
    }
}

void sd3i_cell_add_reader(struct shard *shard, struct cell *cell, uint64_t mark)
{
    if (!cell_has_list(cell)) {
        bool redundant = ((cell->readers ^ mark) & SITE_MASK) == 0 &&
                         cell->readers >= shard->timeline.top->floor;
        if (!cell->readers || redundant) {
            cell->readers = mark;
            return;
        }
    }

    bool grows = !cell_has_list(cell);
    if (!grows && cell_list(cell)->count == cell_list(cell)->capacity) {
        /* Half of a list stays free, so that thinning costs a constant for each read. */
        sd3i_cell_thin_readers(shard, cell_list(cell));
        grows = cell_list(cell)->count > cell_list(cell)->capacity / 2;
    }
    if (grows && !sd3i_cell_grow_readers(&shard->slab, cell)) {
        shard->records.status = SD3_E_MEMORY;
        return;
    }
    cell_list(cell)->marks[cell_list(cell)->count++] = mark;
}

static void note_free_of(struct shard *shard, uint64_t mark)
{
    const struct span *span = timeline_span_of(&shard->timeline, mark);
    if (span->iteration)
        records_at(&shard->records, LATE_FREE, span->key | record_key(mark & SITE_MASK, 0, 0));
}

void sd3i_cell_note_free(struct shard *shard, struct cell *cell)
{
    if (cell->writer)
        note_free_of(shard, cell->writer);
    size_t count;
    const uint64_t *readers = cell_readers(cell, &count);
    for (size_t i = 0; i < count; i++)
        note_free_of(shard, readers[i]);
}
