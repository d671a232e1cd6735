/*
 * files.h - which source files of several profiles are the same.
 *
 * Files match by name. One that a build in another directory names otherwise matches by its last
 * component, together with its digest or one of its functions.
 */
#ifndef SD3_MERGE_FILES_H
#define SD3_MERGE_FILES_H

#include "base/array.h"
#include "merge/texts.h"

#include <sd3/profile.h>

struct file {
    sd3_source_info source; /* As first named, with the first digest of a known text. */
    bool is_unmatched;      /* Some profile has SD3_UNMATCHED_MD5 for it. */
    bool is_declared;       /* Some profile has it in `sources`. */
    uint32_t described_by;  /* The profile that gave `source`. */
    sd3_ref changed_in;     /* The first profile that has another digest. */
    sd3_ref last_user;
    uint32_t users;
};

/* All zero is empty. Profiles are borrowed, and numbered as they are added. */
struct files {
    struct texts texts;
    ARRAY_OF(struct file) all;
    struct ledger clues;
    uint32_t profile_count;
};

/* False if memory ran out. */
bool sd3i_files_add(struct files *files, const sd3_profile *profile);

/* The place in `all` of what an added profile calls `name`. None for no name. */
sd3_ref sd3i_find_file(struct files *files, uint32_t profile, const char *name);

void sd3i_files_destroy(struct files *files);

#endif
