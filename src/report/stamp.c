/* stamp.c - digests for the files that a profile names, and that its events did not describe. */
#include "report/formats.h"
#include "writing/sources.h"

#include <limits.h>
#include <md5.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Functions that return false have run out of memory. */
struct stamper {
    sd3_profile *profile;
    struct sources sources;
    sd3_source_info *all;
    size_t count;
    const char *directory; /* The current one, if it can be named. */
};

static bool copy_text(sd3_profile *profile, const char *text, const char **copy)
{
    char *room = sd3_profile_allocate(profile, strlen(text) + 1, 1);
    *copy = room ? memcpy(room, text, strlen(text) + 1) : NULL;
    return room;
}

static bool stamp(void *context, const char *name)
{
    struct stamper *stamper = context;
    if (sd3i_declared_source(stamper->profile, name))
        return true;
    const struct source_file *file = sd3i_find_source(&stamper->sources, name);
    if (!file->bytes)
        return !stamper->sources.out_of_memory;
    char digest[MD5_DIGEST_STRING_LENGTH];
    MD5Data((const uint8_t *)file->bytes, file->size, digest);
    sd3_source_info *info = &stamper->all[stamper->count++];
    info->directory = *name != '/' ? stamper->directory : NULL;
    return copy_text(stamper->profile, name, &info->file) &&
           copy_text(stamper->profile, digest, &info->md5);
}

static int by_file(const void *a, const void *b)
{
    return strcmp(((const sd3_source_info *)a)->file, ((const sd3_source_info *)b)->file);
}

static bool stamp_all(struct stamper *stamper)
{
    sd3_profile *profile = stamper->profile;
    size_t named = sd3i_count_named_files(&stamper->sources);
    char here[PATH_MAX];
    stamper->all =
        sd3_profile_allocate(profile, profile->source_count + named, sizeof *stamper->all);
    if (!stamper->all || stamper->sources.out_of_memory ||
        (getcwd(here, sizeof here) && !copy_text(profile, here, &stamper->directory)) ||
        !sd3i_visit_named_files(&stamper->sources, stamp, stamper))
        return false;
    if (stamper->count == 0)
        return true;
    for (size_t i = 0; i < profile->source_count; i++)
        stamper->all[stamper->count++] = profile->sources[i];
    qsort(stamper->all, stamper->count, sizeof *stamper->all, by_file);
    profile->sources = stamper->all;
    profile->source_count = stamper->count;
    return true;
}

sd3_status sd3_stamp_sources(sd3_profile *profile, const char *source_directory)
{
    if (!profile)
        return SD3_E_ARGUMENT;
    struct stamper stamper = {profile, {profile, source_directory}};
    bool done = stamp_all(&stamper);
    sd3i_forget_sources(&stamper.sources);
    return done ? SD3_OK : SD3_E_MEMORY;
}
