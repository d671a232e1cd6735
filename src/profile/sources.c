#include "profile/sources.h"

#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

/* Of one file's directories, the least is kept, so that the order of declarations cannot matter. */
static int by_file_and_directory(const void *first, const void *second)
{
    const sd3_source_info *a = first, *b = second;
    int order = strcmp(a->file, b->file);
    if (order || !a->directory || !b->directory)
        return order ? order : !a->directory - !b->directory;
    return strcmp(a->directory, b->directory);
}

static const char *join_digests(const char *a, const char *b)
{
    if (!a || !b)
        return a ? a : b;
    return strcmp(a, b) == 0 ? a : SD3_UNMATCHED_MD5;
}

bool sd3i_profile_set_sources(sd3_profile *profile, const sd3_source_info *declared, size_t count)
{
    if (count == 0)
        return true;
    sd3_source_info *sources = sd3_profile_allocate(profile, count, sizeof *sources);
    if (!sources)
        return false;
    memcpy(sources, declared, count * sizeof *sources);
    qsort(sources, count, sizeof *sources, by_file_and_directory);

    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (strcmp(sources[kept - 1].file, sources[i].file) == 0)
            sources[kept - 1].md5 = join_digests(sources[kept - 1].md5, sources[i].md5);
        else
            sources[kept++] = sources[i];
    for (size_t i = 0; i < kept; i++)
        if (!sd3i_profile_own_text(profile, &sources[i].file) ||
            !sd3i_profile_own_text(profile, &sources[i].directory) ||
            !sd3i_profile_own_text(profile, &sources[i].md5))
            return false;
    profile->sources = sources;
    profile->source_count = kept;
    return true;
}
