/*
 * thin.h - which of a cell's readers matter.
 *
 * A write depends on the newest read of each site in each span. Keeping exactly those would cost a
 * search on every read. Instead reads are appended, and thinned when their room is full or a write
 * comes.
 */
#ifndef SD3_ENGINE_THIN_H
#define SD3_ENGINE_THIN_H

#include "engine/points/shard.h"

/* A walk over one cell's readers, from the newest. */
struct walk {
    const struct span *span; /* Of the last mark met. */
    uint64_t floor;
    uint64_t pass;
    uint64_t *last_met;
};

static ALWAYS_INLINE struct walk start_walk(struct shard *shard)
{
    const struct span *top = shard->timeline.top;
    return (struct walk){top, top->floor, ++shard->pass, shard->last_met.items};
}

/* Whether this is the first mark that the walk meets of its site in its span. */
static ALWAYS_INLINE bool is_newest(struct shard *shard, struct walk *walk, uint64_t mark)
{
    if (mark < walk->floor) {
        if (mark < (--walk->span)->floor)
            walk->span = timeline_span_of(&shard->timeline, mark);
        walk->floor = walk->span->floor;
        walk->pass = ++shard->pass;
    }
    uint64_t *met = &walk->last_met[mark & SITE_MASK], before = *met;
    *met = walk->pass;
    return before < walk->pass;
}

/* Drops each mark that the walk finds redundant. Returns how many are left. */
static ALWAYS_INLINE size_t thin_marks(struct shard *shard, struct walk *walk, struct marks marks)
{
    uint64_t *end = marks.items + marks.count, *kept = end;
    for (const uint64_t *next = end; next != marks.items;) {
        uint64_t mark = kept[-1] = *--next;
        kept -= is_newest(shard, walk, mark);
    }
    for (uint64_t *to = marks.items, *from = kept; from != end;)
        *to++ = *from++;
    return (size_t)(end - kept);
}

#endif
