/* profile.h - making a profile, and the memory that it owns. */
#ifndef SD3_PROFILE_PROFILE_H
#define SD3_PROFILE_PROFILE_H

#include "engine/records.h"
#include "profile/tally.h"

/* A profile without verdicts, or NULL if memory ran out. */
sd3_profile *sd3i_profile_build(const struct tally *tally, const struct records *records);

/* An empty profile, or NULL. */
sd3_profile *sd3i_profile_create(void);

/* Gives the profile a block from malloc to free. Returns it, or NULL, which it also takes, if
   memory ran out. */
void *sd3i_profile_keep(sd3_profile *profile, void *block);

/* Zeroed items that the profile owns, or NULL. */
void *sd3i_profile_array(sd3_profile *profile, size_t count, size_t item_size);

/* The order of sd3_profile.dependences. */
int sd3i_compare_dependences(const void *a, const void *b);

#endif
