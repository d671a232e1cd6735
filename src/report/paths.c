#include "report/paths.h"

enum {
    OUTER_CALLS_SHOWN = 2,
    INNER_CALLS_SHOWN = 4
};

const sd3_site *sd3i_last_call(const sd3_profile *profile, uint32_t context)
{
    sd3_ref call = profile->regions->contexts[context].call;
    return call ? sd3_find_call(profile, SD3_REF_ID(call)) : NULL;
}

static uint32_t ancestor(const sd3_regions *regions, uint32_t context, size_t levels)
{
    while (levels--)
        context = regions->contexts[context].parent;
    return context;
}

const char *sd3i_phrase_path(struct phrases *phrases, const sd3_profile *profile, uint32_t context,
                             size_t length)
{
    const sd3_regions *regions = profile->regions;
    size_t count = 0;
    for (uint32_t at = context; at && count < length; at = regions->contexts[at].parent)
        count++;

    const char *path = count ? "" : "outside every call";
    for (size_t level = count; level--;) {
        if (level + OUTER_CALLS_SHOWN < count && level > INNER_CALLS_SHOWN) {
            path = sd3i_phrase(phrases, "%s(%s calls) > ", path,
                               sd3i_group(level + 1 - INNER_CALLS_SHOWN).text);
            level = INNER_CALLS_SHOWN - 1;
        }
        uint32_t at = ancestor(regions, context, level);
        struct place place = sd3i_place_of_site(sd3i_last_call(profile, at));
        path =
            sd3i_phrase(phrases, "%s%s%s%s", path, sd3i_phrase_place(phrases, &place),
                        regions->contexts[at].recursive ? " (recursive)" : "", level ? " > " : "");
    }
    return regions->contexts[context].cut ? sd3i_phrase(phrases, "%s (or deeper)", path) : path;
}
