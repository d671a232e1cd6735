/*
 * share.h - the part of the address space that a session answers for, when a run is divided.
 *
 * The space is cut into units of seven pages, which are dealt to the N shares in turn. So share i
 * of N is the shares i, i + N, i + 2N... of any multiple of N, and a stride's part in a share has a
 * closed form. Seven is the least number that spreads addresses a power of two apart fairly over
 * four shares.
 *
 * Bytes outside the share are *foreign*. They make no records, so any access to them may be dropped
 * or kept, whichever is cheaper. The point table never holds them. The runs mostly do, with a past
 * that need not be true, since leaving them out would cut every stride to pieces.
 */
#ifndef SD3_ENGINE_COMMON_SHARE_H
#define SD3_ENGINE_COMMON_SHARE_H

#include "engine/common/stride.h"

enum {
    SHARE_PAGE_BYTES = 4096,
    UNIT_PAGES = 7,
    UNIT_BYTES = UNIT_PAGES * SHARE_PAGE_BYTES
};

/* It has the pages for which `(page + shift) % period < owned`. All zero is the whole space. */
struct share {
    uint64_t period;
    uint64_t shift;
    uint64_t owned;      /* UNIT_PAGES, or 0 for a share of nothing. */
    uint64_t reciprocal; /* UINT64_MAX / period. */
};

/* A stride's bytes in a share, and the first and last element that have any. */
struct portion {
    uint64_t bytes;
    uint64_t first;
    uint64_t last;
};

/* `index` is below `count`, which is at most SD3_MAX_SHARDS. */
struct share sd3i_share_of(uint32_t index, uint32_t count);
struct share sd3i_share_of_nothing(void);

/* Narrows `range` to its first stretch in the share, or returns false if it has none. */
bool sd3i_share_first_owned(const struct share *share, struct range *range);

/* These take a partial share, and time that grows with the logarithm of its period at most. */
uint64_t sd3i_share_bytes(const struct share *share, const struct stride *stride);
bool sd3i_share_meets(const struct share *share, const struct stride *stride);
struct portion sd3i_share_portion(const struct share *share, const struct stride *stride);

static inline bool share_is_partial(const struct share *share)
{
    return share->period;
}

static inline uint64_t share_count(const struct share *share)
{
    return max_u64(share->period / UNIT_PAGES, 1);
}

/* Of a partial share: how many pages the address lies after the start of a unit of its own. */
static ALWAYS_INLINE uint64_t share_place(const struct share *share, uint64_t address)
{
    uint64_t page = address / SHARE_PAGE_BYTES + share->shift;
    uint64_t place = page - (uint64_t)((__uint128_t)page * share->reciprocal >> 64) * share->period;
    return min_u64(place, place - share->period);
}

static ALWAYS_INLINE bool is_foreign(const struct share *share, uint64_t address)
{
    return share_is_partial(share) && share_place(share, address) >= share->owned;
}

/* Whether a range that is not empty lies in one foreign page. It need not have been validated. */
static ALWAYS_INLINE bool is_in_foreign_page(const struct share *share, uint64_t address,
                                             uint64_t size)
{
    return is_foreign(share, address) && size <= SHARE_PAGE_BYTES - address % SHARE_PAGE_BYTES;
}

static inline bool is_foreign_stride(const struct share *share, const struct stride *stride)
{
    return UNLIKELY(share_is_partial(share)) && !sd3i_share_meets(share, stride);
}

/* Numbers the share's pages without gaps. */
static inline uint64_t share_page_number(const struct share *share, uint64_t address)
{
    uint64_t page = address / SHARE_PAGE_BYTES;
    return share_is_partial(share) ? page / share->period * UNIT_PAGES + page % UNIT_PAGES : page;
}

/* Steps through the stretches of `rest` that are in a share. */
struct owned_walk {
    struct range rest;
    struct range owned;
    bool done;
};

static inline bool next_owned(const struct share *share, struct owned_walk *walk)
{
    walk->owned = walk->rest;
    if (walk->done ||
        (UNLIKELY(share_is_partial(share)) && !sd3i_share_first_owned(share, &walk->owned)))
        return false;
    walk->done = walk->owned.last == walk->rest.last;
    walk->rest.first = walk->owned.last + 1;
    return true;
}

#endif
