/* sources.h - a profile's source files. */
#ifndef SD3_PROFILE_SOURCES_H
#define SD3_PROFILE_SOURCES_H

#include <sd3/profile.h>

/*
 * Gives the profile its own copy of these, in any order, with one entry for each file. A file with
 * several digests gets SD3_UNMATCHED_MD5. False if memory ran out.
 */
bool sd3i_profile_set_sources(sd3_profile *profile, const sd3_source_info *declared, size_t count);

#endif
