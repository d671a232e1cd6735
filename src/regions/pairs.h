/*
 * pairs.h - the calls that each open frame has finished in its current iteration, and what has
 * depended on them since.
 *
 * Direct dependences suffice: any conflict between a call and later code starts a chain of them,
 * whose first link to leave the call ends no later.
 */
#ifndef SD3_REGIONS_PAIRS_H
#define SD3_REGIONS_PAIRS_H

#include "regions/lineage.h"

struct timed_conflict {
    uint64_t time; /* The thread's count of hazards after it, or 0 for none. */
    sd3_conflict conflict;
};

struct sibling {
    uint32_t node; /* It holds a reference. */
    uint32_t site;
    uint64_t ordinal; /* Among the returns at its depth, which include those in inner loops. */
    uint64_t work;
    uint64_t accesses;
    uint64_t hazards_at_call;
    uint64_t hazards_at_return;
    sd3_conflict ordered; /* Its last hazard that conflicts only with others. */
    sd3_conflict conflict;
};

/* All zero has no calls. */
struct pairs {
    ARRAY_OF(struct sibling) siblings; /* The last SD3_MAX_CALL_GAP of each frame in turn. */
    ARRAY_OF(uint32_t) open_levels;    /* By site: of its latest open call, or 0. */
    ARRAY_OF(uint64_t) returns;        /* By depth of calls. */
    uint64_t work;
    uint64_t accesses;
    uint64_t hazards;
    struct timed_conflict ordered; /* The last I/O or hidden state. */
    struct timed_conflict opaque;  /* The last that conflicts with anything. */
};

void sd3i_pairs_destroy(struct pairs *pairs);

/* After a frame has opened. False if memory ran out, here and below. */
bool sd3i_pairs_opened(struct pairs *pairs, struct lineage *lineage);

/* As the innermost frame's iteration ends. */
void sd3i_pairs_forget(struct pairs *pairs, struct lineage *lineage);

/* Closes the innermost frame, a call, and pairs it with its earlier siblings. */
bool sd3i_pairs_close_call(struct pairs *pairs, struct lineage *lineage, bool unwound,
                           struct findings *findings, uint32_t thread);

void sd3i_pairs_hazard(struct pairs *pairs, sd3_hazard_kind kind, uint32_t site);
void sd3i_pairs_gap(struct pairs *pairs);

static inline uint32_t open_call_level(const struct pairs *pairs, uint32_t site)
{
    return site < pairs->open_levels.capacity ? pairs->open_levels.items[site] : 0;
}

/* The listed call that a trail goes through, or NULL. */
static inline struct sibling *sibling_on(const struct pairs *pairs, const struct lineage *lineage,
                                         const struct trail *trail)
{
    const struct frame *frame = &lineage->stack.items[trail->level];
    size_t end = frame == top_frame(lineage) ? pairs->siblings.count : frame[1].first_sibling;
    for (size_t i = frame->first_sibling; i < end; i++)
        if (pairs->siblings.items[i].node == trail->child)
            return &pairs->siblings.items[i];
    return NULL;
}

#endif
