/* locality.c - the parts' classes of accesses, and how their sites move in their loops. */
#include "locality/locality.h"
#include "merge/merger.h"

#include <sd3/locality.h>

static void add_classes(sd3_access_classes *sum, const sd3_access_classes *more)
{
    add_up(&sum->fixed, more->fixed);
    add_up(&sum->strided, more->strided);
    add_up(&sum->point, more->point);
    sum->lines += more->lines;
}

static bool merge_classes(struct merger *merger, sd3_locality *locality)
{
    const sd3_profile *profile = merger->profile;
    sd3_access_classes *sites = NEW_ITEMS(merger, sd3_access_classes, profile->site_count);
    if (!sites)
        return false;
    FOR_EACH_TALLIED (part, merger) {
        const sd3_locality *from = part->profile->locality;
        add_classes(&locality->run, &from->run);
        for (size_t i = 0; i < part->profile->site_count; i++)
            add_classes(&sites[sd3_find_site(profile, part->ids[SITES][i]) - profile->sites],
                        &from->sites[i]);
    }
    locality->sites = sites;
    return true;
}

/* Strides differ with the input. Of the regular ones, the longest stands for all. */
static bool says_more(const sd3_access_pattern *a, const sd3_access_pattern *b)
{
    bool is_regular = a->steps && a->movement != SD3_MOVEMENT_IRREGULAR;
    bool other_is_regular = b->steps && b->movement != SD3_MOVEMENT_IRREGULAR;
    return is_regular != other_is_regular ? is_regular
                                          : magnitude(a->stride) > magnitude(b->stride);
}

static sd3_access_pattern merge_pattern(const struct merger *merger, struct group group)
{
    const struct piece *model = group.first;
    sd3_access_pattern sum = {(uint32_t)group.first->minor};
    FOR_EACH_PIECE (piece, group) {
        const sd3_access_pattern *from = piece->item;
        model = says_more(from, model->item) ? piece : model;
        add_up(&sum.accesses, from->accesses);
        add_up(&sum.iterations, from->iterations);
        add_up(&sum.steps, from->steps);
        add_up(&sum.changes, from->changes);
        if (from->steps)
            sum.lines += (from->lines - sum.lines) * ((double)from->steps / (double)sum.steps);
    }
    const sd3_access_pattern *chosen = model->item;
    sd3i_classify_pattern(&sum, chosen->stride,
                          sd3_find_site(merger->profile, sum.site)->narrowest);
    sum.group = sum.stride ? merged_site(model->part, chosen->group) : sum.site;
    if (sum.stride)
        sum.reuse |= chosen->reuse & (SD3_REUSE_GROUP_TEMPORAL | SD3_REUSE_GROUP_SPATIAL);
    return sum;
}

static bool list_patterns(struct merger *merger, const struct part *part)
{
    for (size_t i = 0; i < part->profile->loop_count; i++) {
        const sd3_loop_locality *from = &part->profile->locality->loops[i];
        for (size_t k = 0; k < from->pattern_count; k++)
            if (!ARRAY_PUSH(merger->pieces,
                            (struct piece){part->ids[LOOPS][i],
                                           merged_site(part, from->patterns[k].site), part,
                                           &from->patterns[k]}))
                return false;
    }
    return true;
}

bool sd3i_merge_locality(struct merger *merger)
{
    sd3_profile *profile = merger->profile;
    merger->pieces.count = 0;
    FOR_EACH_TALLIED (part, merger) {
        if (!list_patterns(merger, part))
            return false;
    }
    sd3_locality *locality = NEW_ITEMS(merger, sd3_locality, 1);
    sd3_loop_locality *loops = NEW_ITEMS(merger, sd3_loop_locality, profile->loop_count);
    sd3_access_pattern *next =
        NEW_ITEMS(merger, sd3_access_pattern, sd3i_sort_pieces(&merger->pieces));
    if (!locality || !loops || !next)
        return false;
    for (size_t i = 0; i < profile->loop_count; i++)
        loops[i].patterns = next;
    FOR_EACH_GROUP (group, &merger->pieces) {
        sd3_loop_locality *loop =
            &loops[loop_to_fill(merger, (uint32_t)group.first->major) - profile->loops];
        if (loop->pattern_count++ == 0)
            loop->patterns = next;
        *next++ = merge_pattern(merger, group);
    }
    locality->loops = loops;
    profile->locality = locality;
    return merge_classes(merger, locality);
}
