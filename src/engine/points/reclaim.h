/*
 * reclaim.h - takes back the pages in which every object has been freed.
 *
 * A small free keeps its lines, since its bytes are likely to be used again. Under an allocator
 * that never reuses an address, the table would then grow for ever.
 */
#ifndef SD3_ENGINE_RECLAIM_H
#define SD3_ENGINE_RECLAIM_H

#include "engine/points/points.h"

/* Waits for the shards, and releases the pages that have no past. */
void sd3i_points_reclaim(struct points *points);

/* It looks whenever the pages have doubled, so each pays for a look or two at its first line. */
static inline void points_reclaim_if_due(struct points *points)
{
    enum {
        FEW_PAGES = 512
    };
    if (UNLIKELY(points->page_count >= FEW_PAGES + 2 * points->pages_after_reclaim))
        sd3i_points_reclaim(points);
}

#endif
