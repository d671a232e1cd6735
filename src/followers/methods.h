/* methods.h - the analyses that can follow a session's events. */
#ifndef SD3_FOLLOWERS_METHODS_H
#define SD3_FOLLOWERS_METHODS_H

#include "followers/follower.h"

#include <sd3/sd3.h>

/* Each has a row in methods.c. The costliest come first, and so are first to get a thread. */
enum {
    FOLLOWS_REGIONS,
    FOLLOWS_LOCALITY,
    FOLLOWS_STATES,
    FOLLOWER_COUNT
};

/* Sets up those that the options ask for, in an array of zeros. False if memory ran out. */
bool sd3i_choose_followers(struct follower *followers, const sd3_options *options);

/* Gives a profile its footprints. False if memory ran out. */
bool sd3i_add_followed_states(const struct follower *follower, sd3_profile *profile);

/* Likewise for locality, but for its reorderings. */
bool sd3i_add_followed_locality(const struct follower *follower, sd3_profile *profile);

#endif
