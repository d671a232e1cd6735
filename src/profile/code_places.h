/*
 * code_places.h - unexecuted code, known by its place in the source.
 *
 * Sites at one place are compiled copies of one piece of code, which has run if any of them has.
 * No id enters into a place or its order, so the lists of shards and of runs can be joined.
 *
 * Functions that return false have run out of memory.
 */
#ifndef SD3_PROFILE_CODE_PLACES_H
#define SD3_PROFILE_CODE_PLACES_H

#include "base/array.h"

#include <sd3/profile.h>

/* More code cannot mend a bad verdict. A shard's verdicts are not the run's. */
static inline bool lists_unexecuted(const sd3_profile *profile, const sd3_loop *loop)
{
    return loop->verdict <= SD3_UNKNOWN || profile->shards;
}

/* Makes the profile's own record of a site's place. */
bool sd3i_copy_code_place(sd3_profile *profile, uint32_t id, const sd3_site_info *info,
                          sd3_site *copy);

/* All zero is empty. */
struct executed_places {
    ARRAY_OF(const sd3_site *) sites;
};

/* Takes them from a profile's `sites` and `reached`. */
bool sd3i_gather_executed_places(struct executed_places *places, const sd3_profile *profile);
bool sd3i_is_executed_place(const struct executed_places *places, const sd3_site_info *info);

/*
 * Puts `unexecuted`, `reached` and the loops' lists in order, in place. It drops what is repeated,
 * what has run, and what no loop lists.
 */
bool sd3i_settle_unexecuted(sd3_profile *profile);

#endif
