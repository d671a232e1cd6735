/*
 * rereads.h - reads of one address by one site, again and again, with no write between them.
 *
 * Such are a loop's bounds and the pointers in a struct. Once a loop has iterated between two of
 * them, their RAWs all have one scope until that loop, the *anchor*, ends. So they are only
 * counted, and of their times only those are kept that a write could tell apart: the newest in each
 * span. The point table gets both when the anchor ends, or before any op that changes their bytes.
 */
#ifndef SD3_ENGINE_ROUTING_REREADS_H
#define SD3_ENGINE_ROUTING_REREADS_H

#include "engine/points/points.h"
#include "engine/runs/nest.h"

enum {
    MOST_REREADS = 64,
    REREAD_LEVELS = 12 /* Reads in deeper loops are sent one by one. */
};

#define NO_ITERATION UINT64_MAX

/* The reads so far, as one of the invocations around the newest sees them. */
struct reread_level {
    uint64_t newest;   /* Its iteration. */
    uint64_t previous; /* The last iteration before that to have one, or NO_ITERATION. */
    bool is_repeated;  /* That iteration had one before the next level's invocation began. */
};

struct reread {
    uint64_t ticket; /* Changes whenever the slot is given up. */
    uint64_t count;  /* Not yet sent. */
    uint64_t begun;  /* The nest's count at the newest read. */
    bool is_anchored;
    uint32_t anchor; /* A level. */
    uint32_t site;
    struct range bytes;
    struct reread_level levels[REREAD_LEVELS];
};

/* All zero is none. */
struct rereads {
    uint64_t used; /* One bit a slot. */
    size_t deepest_anchor;
    unsigned next_victim;
    struct reread slots[MOST_REREADS];
};

/* The slot for a site's reads of some bytes in one held line. One that `*is_new` starts with a read
   that has just been sent; shortcuts for other ops on those bytes are then no longer good. */
struct reread *sd3i_rereads_open(struct rereads *rereads, struct points *points,
                                 const struct nest *nest, uint32_t site, struct range bytes,
                                 bool *is_new);

/* Notes a read that reread_try_count refused, and that is being sent. */
void sd3i_rereads_note(struct rereads *rereads, struct reread *reread, const struct nest *nest);

/* Sends the reads that meet the range, and gives up their slots. */
void sd3i_rereads_close(struct rereads *rereads, struct points *points, const struct nest *nest,
                        struct range range);

/* Sends the reads whose anchor is the innermost loop, which is about to end. */
void sd3i_rereads_lift(struct rereads *rereads, struct points *points, const struct nest *nest);

/* Narrows a stretch around `address` until it has no byte of a slot. False if that byte is one. */
bool sd3i_rereads_avoid(const struct rereads *rereads, uint64_t address, struct range *stretch);

/* Notes a read at the present. Returns the innermost level that also holds the one before. */
static ALWAYS_INLINE size_t reread_follow(struct reread *reread, const struct nest *nest)
{
    const struct level *open = nest->top;
    size_t level = nest_depth(nest);
    for (; open->serial > reread->begun; open--, level--)
        reread->levels[level] = (struct reread_level){open->iteration, NO_ITERATION, false};
    struct reread_level *common = &reread->levels[level];
    common->is_repeated = common->newest == open->iteration;
    common->previous = common->is_repeated ? common->previous : common->newest;
    common->newest = open->iteration;
    reread->begun = nest->begun;
    return level;
}

/* Takes a read, unless it must be sent. */
static ALWAYS_INLINE bool reread_try_count(struct reread *reread, const struct nest *nest)
{
    if (UNLIKELY(!reread->is_anchored || nest_depth(nest) >= REREAD_LEVELS))
        return false;
    reread_follow(reread, nest);
    reread->count++;
    return true;
}

#endif
