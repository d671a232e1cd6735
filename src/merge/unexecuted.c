/* unexecuted.c - a loop lists the code that any part listed for it, and that no part ran. */
#include "merge/merger.h"

#include "profile/code_places.h"

static bool copy_sites(struct merger *merger, const struct part *part, const sd3_site *sites,
                       size_t count, sd3_site *copies)
{
    for (size_t i = 0; i < count; i++) {
        sd3_site_info info = sites[i].info;
        info.file = sd3i_merged_file(merger, part, info.file);
        if (!sd3i_copy_code_place(merger->profile, sites[i].id, &info, &copies[i]))
            return false;
    }
    return true;
}

static bool make_room(struct merger *merger)
{
    sd3_profile *profile = merger->profile;
    size_t unexecuted = 0, reached = 0;
    FOR_EACH_PART (part, merger) {
        unexecuted += part->profile->unexecuted_count;
        reached += part->profile->reached_count;
        for (size_t i = 0; i < part->profile->loop_count; i++)
            loop_to_fill(merger, part->ids[LOOPS][i])->unexecuted_count +=
                part->profile->loops[i].unexecuted_count;
    }
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = (sd3_loop *)&profile->loops[i];
        if (loop->unexecuted_count == 0)
            continue;
        loop->unexecuted = NEW_ITEMS(merger, uint32_t, loop->unexecuted_count);
        loop->unexecuted_count = 0;
        if (!loop->unexecuted)
            return false;
    }
    profile->unexecuted = NEW_ITEMS(merger, sd3_site, unexecuted);
    profile->reached = NEW_ITEMS(merger, sd3_site, reached);
    return profile->unexecuted && profile->reached;
}

static bool add_part(struct merger *merger, const struct part *part)
{
    sd3_profile *profile = merger->profile;
    const sd3_profile *from = part->profile;
    for (size_t i = 0; i < from->loop_count; i++) {
        sd3_loop *loop = loop_to_fill(merger, part->ids[LOOPS][i]);
        for (size_t k = 0; k < from->loops[i].unexecuted_count; k++)
            ((uint32_t *)loop->unexecuted)[loop->unexecuted_count++] =
                (uint32_t)profile->unexecuted_count + from->loops[i].unexecuted[k];
    }
    sd3_site *unexecuted = (sd3_site *)profile->unexecuted + profile->unexecuted_count;
    sd3_site *reached = (sd3_site *)profile->reached + profile->reached_count;
    profile->unexecuted_count += from->unexecuted_count;
    profile->reached_count += from->reached_count;
    return copy_sites(merger, part, from->unexecuted, from->unexecuted_count, unexecuted) &&
           copy_sites(merger, part, from->reached, from->reached_count, reached);
}

bool sd3i_merge_unexecuted(struct merger *merger)
{
    bool done = make_room(merger);
    FOR_EACH_PART (part, merger) {
        done = done && add_part(merger, part);
    }
    return done && sd3i_settle_unexecuted(merger->profile);
}
