/* saved_profile.h - loading a profile that the command line names. */
#ifndef SD3_TOOLS_SAVED_PROFILE_H
#define SD3_TOOLS_SAVED_PROFILE_H

#include <sd3/profile.h>

/* What messages call `path`, which may be "-" for the standard input. */
const char *saved_profile_name(const char *path);

/* A profile for sd3_profile_destroy, or NULL after printing why not. */
sd3_profile *saved_profile_load(const char *path);

#endif
