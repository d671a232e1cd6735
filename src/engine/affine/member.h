/*
 * member.h - one access of a nest, and where it goes in one invocation of a loop around it.
 *
 * Inside the engine a nest is an array of sd3_nest_event as in the API, but:
 *
 * - An access names a channel, and is not empty.
 * - There may be SD3_ALLOCs and SD3_FREEs, which count as writes wherever order is concerned.
 * - A loop's trip count is the `address` of its SD3_BEGIN, and may step with the loops around it.
 * - A trip may be two iterations, as in a red-black sweep. Then the loop has a second SD3_ITER, the
 *   `size` of its SD3_BEGIN is 1, and its count is of iterations, and so may end in mid-trip.
 * - All such sums are modulo 2^64. Only those that the program reached need make sense.
 */
#ifndef SD3_ENGINE_MEMBER_H
#define SD3_ENGINE_MEMBER_H

#include "engine/common/stride.h"
#include "vocabulary/nests.h"

#include <sd3/events.h>

enum {
    NEST_LEVELS = SD3_MAX_NEST_DEPTH
};

/* An invocation of a loop at `level` of a nest, in these trips, from 0, of the loops around it. */
struct position {
    unsigned level;
    uint64_t trips[NEST_LEVELS];
};

struct member {
    const sd3_nest_event *event;
    const sd3_nest_event *loops[NEST_LEVELS]; /* Their SD3_BEGINs, by level. */
    uint8_t depth;
    uint8_t is_second; /* A bit for each level whose second SD3_ITER precedes it. */
    uint8_t repeated;  /* A bit for each level whose SD3_ITER precedes it. */

    /* The rest is measured for one invocation, and only from its level inwards. */
    bool is_ragged; /* A trip count varies within it, and `counts` has the greatest. */
    bool is_wild;   /* Those counts are absurd, or lead out of the address space. */
    bool is_pending;
    uint32_t family;
    uint64_t address;             /* In the first trips. */
    uint64_t counts[NEST_LEVELS]; /* 1 where it is not repeated. */
    uint64_t total;               /* Their product, unless it is wild. */
    struct range extent;
};

void sd3i_member_measure(struct member *member, const struct position *position);

/* False only if the two share no byte. */
bool sd3i_members_may_meet(const struct member *a, const struct member *b, unsigned level);

static inline bool member_repeats(const struct member *member, unsigned level)
{
    return member->repeated >> level & 1;
}

/* Iterations in a trip. */
static inline unsigned period_of(const sd3_nest_event *loop)
{
    return 1 + (unsigned)loop->size;
}

/* Which iteration of a trip has it, from 0. */
static inline unsigned member_phase(const struct member *member, unsigned level)
{
    return member->is_second >> level & 1;
}

/* 0 for a loop that does not move it. */
static inline uint64_t member_step_length(const struct member *member, unsigned level)
{
    return member->counts[level] > 1 ? magnitude(member->event->steps[level]) : 0;
}

#endif
