/* objects.c - the sites that the rest of a profile refers to as objects. */
#include "profile/profile.h"

#include <stdlib.h>

typedef ARRAY_OF(bool) marks;

static bool mark(marks *wanted, sd3_ref object)
{
    if (!object)
        return true;
    if (!ARRAY_RESERVE(*wanted, object))
        return false;
    wanted->count += !wanted->items[SD3_REF_ID(object)];
    wanted->items[SD3_REF_ID(object)] = true;
    return true;
}

static bool mark_all(const struct draft *draft, marks *wanted)
{
    const sd3_profile *profile = draft->profile;
    bool done = true;
    for (size_t i = 0; i < draft->tally->channels.count; i++) {
        const struct channel *channel = &draft->tally->channels.items[i];
        done &= mark(wanted, channel->is_birth ? SD3_REF(channel->site) : channel->object);
    }
    for (size_t i = 0; i < profile->site_count; i++)
        done &= mark(wanted, profile->sites[i].info.object);
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        for (size_t k = 0; k < loop->variable_count; k++)
            done &= mark(wanted, loop->variables[k].info.object);
        for (size_t k = 0; k < loop->footprint_count; k++)
            done &= mark(wanted, loop->footprints[k].object);
    }
    return done;
}

static bool list_marked(const struct draft *draft, const marks *wanted)
{
    sd3_profile *profile = draft->profile;
    sd3_site *objects = sd3_profile_allocate(profile, wanted->count, sizeof *objects);
    profile->objects = objects;
    for (uint32_t id = 0; objects && id < wanted->capacity; id++)
        if (wanted->items[id] &&
            !sd3i_profile_describe_site(draft, id, &objects[profile->object_count++]))
            return false;
    return objects;
}

bool sd3i_profile_add_objects(const struct draft *draft)
{
    marks wanted = {0};
    bool done = mark_all(draft, &wanted) && list_marked(draft, &wanted);
    free(wanted.items);
    return done;
}
