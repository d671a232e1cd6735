#include "engine/points/reclaim.h"

/* In doubt, as when memory runs out, it has one. */
static bool has_past(struct shard *shard, const struct line *line)
{
    if (line_is_packed(line))
        return !sd3i_list_packed(&shard->packer, line) || shard->packer.marks.count > 0;
    for (unsigned i = 0, count = line_cell_count(line); i < count; i++) {
        const struct cell *cell = line_cell(line, i);
        if (cell->writer || cell_used(cell, line_room(line)) > 0)
            return true;
    }
    return false;
}

static void reclaim_page(struct points *points, uint64_t address)
{
    const struct page *page = points_page(points, address);
    struct shard *shard = sd3i_pool_shard(points->pool, page_shard(page));
    for (uint64_t held = page->held; held; held &= held - 1)
        if (has_past(shard, &page->lines[__builtin_ctzll(held)]))
            return;
    for (struct line *line = page->lines; line < page->lines + PAGE_LINES; line++) {
        if (line_is_packed(line))
            sd3i_discard_packed(&shard->packer, &shard->slab, line);
        sd3i_line_clear(&shard->slab, line);
    }
    const struct range whole = range_of(address, PAGE_BYTES);
    for (struct range held = whole; sd3i_points_first_held(points, &held); held = whole)
        sd3i_points_release(points, held);
}

void sd3i_points_reclaim(struct points *points)
{
    sd3i_points_flush(points);
    if (points->router_records->status || sd3i_pool_finish(points->pool))
        return;
    for (const struct interval *page = sd3i_interval_from(points->page_order, 0); page;) {
        struct range range = page->range;
        reclaim_page(points, range.first);
        page =
            range.last < UINT64_MAX ? sd3i_interval_from(points->page_order, range.last + 1) : NULL;
    }
    points->pages_after_reclaim = points->page_count;
}
