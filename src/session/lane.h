/* lane.h - the past of one traced thread, in either engine. */
#ifndef SD3_SESSION_LANE_H
#define SD3_SESSION_LANE_H

#include "engine/engine.h"
#include "engine/pairwise/pairwise.h"
#include "session/watch.h"

/* Where a site last came near a watched variable, and its channel there. */
struct recent_channel {
    struct range stretch;
    uint64_t changes; /* The watch's, which has had one by then. */
    uint64_t context; /* The tally's. */
    uint32_t channel;
};

struct lane {
    struct engine engine;      /* Unused with `pairwise`. */
    struct pairwise *pairwise; /* NULL with the sd3 engine. */
    struct watch watch;
    ARRAY_OF(struct recent_channel) recent; /* By site. */
    ARRAY_OF(sd3_nest_event) nest;          /* As the engine takes it. */
};

_Static_assert(WATCH_MARGIN - WIDE_BYTES >= 0,
               "the filter answers for all that a quick path takes");

/* `*lane` is NULL after an error. */
sd3_status sd3i_lane_create(sd3_engine engine, unsigned jobs, struct share share,
                            struct lane **lane);
void sd3i_lane_destroy(struct lane *lane);

/* As in engine.h. */
sd3_status sd3i_lane_settle(struct lane *lane);
void sd3i_lane_salvage(struct lane *lane);
void sd3i_lane_collect(const struct lane *lane, struct records *records);

/* Whether it takes more than single events: quick paths, nests and skipped iterations. */
static inline bool lane_is_quick(const struct lane *lane)
{
    return !lane->pairwise;
}

/* As sd3i_engine_apply. An access names a channel for its site. */
static inline sd3_status lane_apply(struct lane *lane, const sd3_event *event)
{
    return lane->pairwise ? sd3i_pairwise_apply(lane->pairwise, event)
                          : sd3i_engine_apply(&lane->engine, event);
}

#endif
