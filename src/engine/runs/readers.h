/*
 * readers.h - the reads of a run since its last write.
 *
 * The rows of an array mostly have the same readers, so runs share a list if it has no slopes.
 * Resolving and thinning keep a list's meaning, and may be done to a shared one.
 */
#ifndef SD3_ENGINE_READERS_H
#define SD3_ENGINE_READERS_H

#include "engine/runs/nest.h"
#include "resources/account.h"

/* NULL is an empty list. */
struct readers {
    size_t users;
    uint64_t redated; /* The nest's `collections` when its nodes were last renumbered. */
    size_t count;
    size_t capacity;
    struct visit visits[]; /* Oldest first, for every element alike. */
};

/* Makes the list the caller's alone, with room for `wanted`. False if memory ran out. */
bool sd3i_readers_own(struct readers **readers, size_t wanted);

bool sd3i_readers_have_slopes(const struct readers *readers);

/* Drops each reader that a newer one of the same site and scope makes redundant, as seen from
   iteration `present` of the innermost loop. `kept_span` has a 0 for each site, before and after.
 */
void sd3i_readers_thin(struct readers *readers, struct nest *nest, uint32_t *kept_span,
                       uint64_t present);

static inline size_t readers_count(const struct readers *readers)
{
    return readers ? readers->count : 0;
}

static inline struct readers *readers_share(struct readers *readers)
{
    if (readers)
        readers->users++;
    return readers;
}

static inline void readers_release(struct readers *readers)
{
    if (readers && --readers->users == 0)
        sd3i_free(readers);
}

/* A list that is not shared keeps its room. */
static inline void readers_clear(struct readers **readers)
{
    if (*readers && (*readers)->users == 1) {
        (*readers)->count = 0;
    } else if (*readers) {
        (*readers)->users--;
        *readers = NULL;
    }
}

#endif
