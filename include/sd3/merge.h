/* merge.h - one profile from the shards of a run, or from several runs of a program. */
#ifndef SD3_MERGE_H
#define SD3_MERGE_H

#include <sd3/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_INPUTS 1000000u /**< Parts of one merge, and runs in one profile. */

typedef struct sd3_named_profile {
    const sd3_profile *profile;
    const char *name; /**< What reports and messages call it. */
    SD3_ROOM(2);
} sd3_named_profile;

/**
 * Joins the shards of each run, adds up the runs, and judges every loop again.
 *
 * All the shards of one run give exactly its unsharded profile. Runs are matched by the places of
 * their sites and loops, not by ids, and get new ids. With several runs, each needs all its shards.
 * A lone part comes back unchanged, if it has its evidence.
 *
 * @param merged   Receives a profile for sd3_profile_destroy, or NULL. It borrows nothing.
 * @param problem  If not NULL, receives the cause of an error.
 * @retval SD3_E_MISMATCH  A shard is repeated or saw other events, or the runs cannot be matched.
 * @retval SD3_E_ARGUMENT, SD3_E_LIMIT, SD3_E_MEMORY
 */
SD3_API sd3_status sd3_merge_profiles(const sd3_named_profile *parts, size_t count,
                                      sd3_profile **merged, sd3_problem *problem);

#ifdef __cplusplus
}
#endif

#endif
