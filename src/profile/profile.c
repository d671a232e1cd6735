/* profile.c - a profile's memory, and the queries. */
#include "profile/profile.h"

#include <sd3/regions.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct owning_profile {
    sd3_profile profile;
    ARRAY_OF(void *) blocks;
};

sd3_profile *sd3_profile_create(void)
{
    struct owning_profile *owner = calloc(1, sizeof *owner);
    return (sd3_profile *)owner;
}

void *sd3i_profile_keep(sd3_profile *profile, void *block)
{
    struct owning_profile *owner = (struct owning_profile *)profile;
    if (block && ARRAY_PUSH(owner->blocks, block))
        return block;
    free(block);
    return NULL;
}

void *sd3_profile_allocate(sd3_profile *profile, size_t count, size_t item_size)
{
    return sd3i_profile_keep(profile, calloc(count ? count : 1, item_size));
}

bool sd3i_profile_own_text(sd3_profile *profile, const char **text)
{
    if (!*text)
        return true;
    *text = sd3i_profile_keep(profile, strdup(*text));
    return *text;
}

const char *sd3i_profile_format(sd3_profile *profile, const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return length < 0 ? NULL : sd3i_profile_keep(profile, text);
}

void sd3_profile_destroy(sd3_profile *profile)
{
    struct owning_profile *owner = (struct owning_profile *)profile;
    if (!owner)
        return;
    for (size_t i = 0; i < owner->blocks.count; i++)
        free(owner->blocks.items[i]);
    free((void *)owner->blocks.items);
    free(owner);
}

bool sd3_profile_is_whole(const sd3_profile *profile)
{
    return profile && profile->complete && !profile->shards;
}

/* Ids are often places too. */
const sd3_site *sd3_find_site(const sd3_profile *profile, uint32_t id)
{
    if (profile && id < profile->site_count && profile->sites[id].id == id)
        return &profile->sites[id];
    return profile ? bsearch(&id, profile->sites, profile->site_count, sizeof(sd3_site),
                             sd3i_compare_ids)
                   : NULL;
}

const sd3_site *sd3_find_object(const sd3_profile *profile, sd3_ref object)
{
    uint32_t id = SD3_REF_ID(object);
    return profile && profile->objects ? bsearch(&id, profile->objects, profile->object_count,
                                                 sizeof(sd3_site), sd3i_compare_ids)
                                       : NULL;
}

const sd3_site *sd3_find_call(const sd3_profile *profile, uint32_t id)
{
    const sd3_regions *regions = profile ? profile->regions : NULL;
    return regions ? bsearch(&id, regions->calls, regions->call_count, sizeof(sd3_site),
                             sd3i_compare_ids)
                   : NULL;
}

const sd3_loop *sd3_find_loop(const sd3_profile *profile, uint32_t id)
{
    if (profile && id < profile->loop_count && profile->loops[id].id == id)
        return &profile->loops[id];
    return profile ? bsearch(&id, profile->loops, profile->loop_count, sizeof(sd3_loop),
                             sd3i_compare_ids)
                   : NULL;
}

static const sd3_dependence *find_dependence(const sd3_profile *profile, sd3_dependence key)
{
    return profile ? bsearch(&key, profile->dependences, profile->dependence_count, sizeof key,
                             sd3i_compare_dependences)
                   : NULL;
}

const sd3_dependence *sd3_find_carried(const sd3_profile *profile, uint32_t loop,
                                       sd3_dependence_type type, uint32_t source, uint32_t sink)
{
    return find_dependence(profile, (sd3_dependence){type, source, sink, loop, .carried = true});
}

const sd3_dependence *sd3_find_independent(const sd3_profile *profile, uint32_t loop,
                                           sd3_dependence_type type, uint32_t source, uint32_t sink)
{
    return find_dependence(profile, (sd3_dependence){type, source, sink, loop, .carried = false});
}
