/* vectors.h - the distances between a past access and the present one. */
#ifndef SD3_REGIONS_VECTORS_H
#define SD3_REGIONS_VECTORS_H

#include "regions/readers.h"

enum {
    SHORTCUT_BITS = 9
};

/* Two sites' latest crossing. While the source has this trail and the sink this frame, only the
   last component can differ. */
struct shortcut {
    uint64_t sites;
    uint64_t edition;
    uint64_t serial;
    uint32_t row;
    uint32_t last;
    int sign; /* Of the last distance. */
};

/* The present access, as it meets one cell. */
struct sink {
    uint32_t site;
    uint32_t thread;
    uint64_t address;
    uint64_t witnesses; /* That the thread has given. */
    struct shortcut shortcuts[1 << SHORTCUT_BITS];
};

bool sd3i_note_crossing(struct findings *findings, const struct lineage *lineage,
                        const struct trail *trail, const struct reader *source,
                        sd3_dependence_type type, struct sink *sink, struct shortcut *shortcut);

static inline int sign_of(int64_t value)
{
    return (value > 0) - (value < 0);
}

/* Notes a dependence that the trail's holder carries. Witnesses come first to last, so call it by
   time, then by address, and for the latest source first. False if memory ran out. */
static ALWAYS_INLINE bool note_crossing(struct findings *findings, const struct lineage *lineage,
                                        const struct trail *trail, const struct reader *source,
                                        sd3_dependence_type type, struct sink *sink)
{
    uint64_t sites = record_key(mark_site(source->mark), sink->site, type);
    struct shortcut *shortcut = &sink->shortcuts[hash_u64(sites) >> (64 - SHORTCUT_BITS)];
    int64_t distance;
    if (LIKELY(shortcut->edition == trail->edition && shortcut->sites == sites &&
               shortcut->serial == top_frame(lineage)->serial && !source->box &&
               !__builtin_sub_overflow(
                   (int64_t)lineage->stack.items[trail->level + shortcut->last].index,
                   indices_of(trail, source, shortcut->last).least, &distance) &&
               sign_of(distance) == shortcut->sign)) {
        struct crossing *crossing = (struct crossing *)findings->crossings.rows + shortcut->row;
        widen(&crossing->distances[shortcut->last], (struct bounds){distance, distance});
        return true;
    }
    shortcut->sites = sites;
    return sd3i_note_crossing(findings, lineage, trail, source, type, sink, shortcut);
}

#endif
