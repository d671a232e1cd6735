/* unexecuted.c - a site stays unexecuted for a loop only if it was in every run of that loop. */
#include "merge/merger.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b)
{
    return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

static size_t place_of(const sd3_profile *profile, uint32_t id)
{
    const sd3_site *site =
        bsearch(&id, profile->unexecuted, profile->unexecuted_count, sizeof *site, compare_ids);
    return (size_t)(site - profile->unexecuted);
}

static bool merge_for_loop(struct merger *merger, struct group parts, bool *is_listed)
{
    merger->pieces.count = 0;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *from = piece->item;
        for (size_t i = 0; i < from->unexecuted_count; i++) {
            size_t place = place_of(piece->part->profile, from->unexecuted[i]);
            if (!ARRAY_PUSH(merger->pieces, (struct piece){piece->part->ids[UNEXECUTED][place]}))
                return false;
        }
    }
    if (merger->pieces.count == 0)
        return true;
    sd3_loop *loop = loop_to_fill(merger, (uint32_t)parts.first->major);
    uint32_t *ids = NEW_ITEMS(merger, uint32_t, sd3i_sort_pieces(&merger->pieces));
    if (!ids)
        return false;
    FOR_EACH_GROUP (group, &merger->pieces) {
        if (group.end - group.first < parts.end - parts.first)
            continue;
        ids[loop->unexecuted_count++] = (uint32_t)group.first->major;
        is_listed[place_of(merger->profile, (uint32_t)group.first->major)] = true;
    }
    loop->unexecuted = ids;
    return true;
}

bool sd3i_merge_unexecuted(struct merger *merger)
{
    sd3_profile *profile = merger->profile;
    bool *is_listed = calloc(profile->unexecuted_count + 1, sizeof *is_listed);
    bool done = is_listed;
    FOR_EACH_GROUP (parts, &merger->loop_parts) {
        done = done && merge_for_loop(merger, parts, is_listed);
    }
    size_t kept = 0;
    for (size_t i = 0; done && i < profile->unexecuted_count; i++)
        if (is_listed[i])
            ((sd3_site *)profile->unexecuted)[kept++] = profile->unexecuted[i];
    profile->unexecuted_count = kept;
    free(is_listed);
    return done;
}
