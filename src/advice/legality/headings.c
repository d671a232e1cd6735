/*
 * A start, and a Fortran bound, is read once, so a write to it through a pointer or a callee is no
 * dependence of the loop. It is a WAR of whatever lies around the loop, from a site on its line.
 */
#include "advice/legality/headings.h"

#include <sd3/locality.h>

#include <stdlib.h>
#include <string.h>

struct heading {
    const char *file;
    uint32_t line;
    const sd3_loop *loop;
};

static int compare_headings(const void *first, const void *second)
{
    const struct heading *a = first, *b = second;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

static void mark_overwritten(const sd3_profile *profile, const sd3_dependence *war,
                             const struct heading *all, size_t count)
{
    const sd3_site_info *source = &sd3_find_site(profile, war->source)->info;
    struct heading key = {source->file, source->line};
    const struct heading *found = bsearch(&key, all, count, sizeof *all, compare_headings);
    if (!found)
        return;
    while (found > all && compare_headings(found - 1, &key) == 0)
        found--;
    for (; found < all + count && compare_headings(found, &key) == 0; found++)
        if (sd3_find_pattern(profile, found->loop->id, war->sink) &&
            !sd3_find_pattern(profile, found->loop->id, war->source))
            ((sd3_loop_detail *)found->loop->detail)->ran |= SD3_RAN_HEADING_OVERWRITTEN;
}

bool sd3i_find_overwritten_headings(sd3_profile *profile)
{
    struct heading *all = calloc(profile->loop_count + 1, sizeof *all);
    if (!all)
        return false;
    size_t count = 0;
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        if (loop->detail->inner && (loop->info.flags & SD3_LOOP_READ) && loop->info.line)
            all[count++] = (struct heading){loop->info.file, loop->info.line, loop};
    qsort(all, count, sizeof *all, compare_headings);
    for (size_t i = 0; i < profile->dependence_count; i++)
        if (profile->dependences[i].type == SD3_WAR)
            mark_overwritten(profile, &profile->dependences[i], all, count);
    free(all);
    return true;
}
