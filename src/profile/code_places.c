#include "profile/code_places.h"

#include "base/id_set.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DROPPED UINT32_MAX

static int compare_or_empty(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* Without a column, only names tell two statements on a line from copies of one. */
static int compare_places(const sd3_site_info *a, const sd3_site_info *b)
{
    int order = compare_or_empty(a->file, b->file);
    order = order ? order : compare_u64(a->line, b->line);
    order = order ? order : compare_u64(a->column, b->column);
    order = order ? order : compare_or_empty(a->variable, b->variable);
    return order || (a->column && a->file) ? order : compare_or_empty(a->name, b->name);
}

static int by_place(const void *a, const void *b)
{
    return compare_places(&(*(const sd3_site *const *)a)->info,
                          &(*(const sd3_site *const *)b)->info);
}

/* The first of several copies stands for them all. */
static int by_place_and_names(const void *first, const void *second)
{
    const sd3_site *a = *(const sd3_site *const *)first, *b = *(const sd3_site *const *)second;
    int order = by_place(first, second);
    order = order ? order : compare_or_empty(a->info.function, b->info.function);
    order = order ? order : compare_or_empty(a->info.name, b->info.name);
    return order ? order : compare_u64(a->id, b->id);
}

bool sd3i_copy_code_place(sd3_profile *profile, uint32_t id, const sd3_site_info *info,
                          sd3_site *copy)
{
    *copy = (sd3_site){
        id, {info->name, info->file, info->function, info->variable, info->line, info->column}};
    if (!sd3i_profile_own_text(profile, &copy->info.name) ||
        !sd3i_profile_own_text(profile, &copy->info.file) ||
        !sd3i_profile_own_text(profile, &copy->info.function) ||
        !sd3i_profile_own_text(profile, &copy->info.variable))
        return false;
    if (compare_or_empty(info->name, NULL) || compare_or_empty(info->file, NULL))
        return true;
    copy->info.name = sd3i_profile_format(profile, "site%" PRIu32, id);
    return copy->info.name;
}

static bool add_places(struct executed_places *places, const sd3_site *sites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((sites[i].info.file || sites[i].info.name) && !ARRAY_PUSH(places->sites, &sites[i]))
            return false;
    return true;
}

bool sd3i_gather_executed_places(struct executed_places *places, const sd3_profile *profile)
{
    if (!add_places(places, profile->sites, profile->site_count) ||
        !add_places(places, profile->reached, profile->reached_count))
        return false;
    if (places->sites.count)
        qsort((void *)places->sites.items, places->sites.count, sizeof *places->sites.items,
              by_place);
    return true;
}

bool sd3i_is_executed_place(const struct executed_places *places, const sd3_site_info *info)
{
    const sd3_site *wanted = &(sd3_site){.info = *info};
    return places->sites.count &&
           bsearch((const void *)&wanted, (const void *)places->sites.items, places->sites.count,
                   sizeof *places->sites.items, by_place);
}

/* `numbers` has DROPPED for each site to leave out, and receives the new place of each other. */
static bool sort_sites(sd3_site *sites, size_t *count, uint32_t *numbers)
{
    const sd3_site **order = calloc(*count + 1, sizeof *order);
    sd3_site *sorted = calloc(*count + 1, sizeof *sorted);
    bool done = order && sorted;
    if (done && *count) {
        size_t wanted = 0, kept = 0;
        for (size_t i = 0; i < *count; i++)
            if (numbers[i] != DROPPED)
                order[wanted++] = &sites[i];
        qsort((void *)order, wanted, sizeof *order, by_place_and_names);
        for (size_t i = 0; i < wanted; i++) {
            if (kept == 0 || compare_places(&sorted[kept - 1].info, &order[i]->info) != 0)
                sorted[kept++] = *order[i];
            numbers[order[i] - sites] = (uint32_t)kept - 1;
        }
        memcpy(sites, sorted, kept * sizeof *sites);
        *count = kept;
    }
    free((void *)order);
    free(sorted);
    return done;
}

static void renumber_list(sd3_loop *loop, const uint32_t *numbers)
{
    uint32_t *list = (uint32_t *)loop->unexecuted;
    size_t count = loop->unexecuted_count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] = numbers[list[i]];
    qsort(list, count, sizeof *list, sd3i_compare_ids);
    loop->unexecuted_count = 0;
    for (size_t i = 0; i < count && list[i] != DROPPED; i++)
        if (loop->unexecuted_count == 0 || list[loop->unexecuted_count - 1] != list[i])
            list[loop->unexecuted_count++] = list[i];
}

static bool choose_unexecuted(sd3_profile *profile, uint32_t *numbers)
{
    for (size_t i = 0; i < profile->unexecuted_count; i++)
        numbers[i] = DROPPED;
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = (sd3_loop *)&profile->loops[i];
        if (!lists_unexecuted(profile, loop))
            loop->unexecuted_count = 0;
        for (size_t k = 0; k < loop->unexecuted_count; k++)
            numbers[loop->unexecuted[k]] = 0;
    }
    struct executed_places places = {0};
    bool done = profile->unexecuted_count == 0 || sd3i_gather_executed_places(&places, profile);
    for (size_t i = 0; done && i < profile->unexecuted_count; i++)
        if (sd3i_is_executed_place(&places, &profile->unexecuted[i].info))
            numbers[i] = DROPPED;
    free((void *)places.sites.items);
    return done;
}

bool sd3i_settle_unexecuted(sd3_profile *profile)
{
    uint32_t *numbers =
        calloc(max_u64(profile->unexecuted_count, profile->reached_count) + 1, sizeof *numbers);
    bool done = numbers &&
                sort_sites((sd3_site *)profile->reached, &profile->reached_count, numbers) &&
                choose_unexecuted(profile, numbers) &&
                sort_sites((sd3_site *)profile->unexecuted, &profile->unexecuted_count, numbers);
    for (size_t i = 0; done && i < profile->loop_count; i++)
        renumber_list((sd3_loop *)&profile->loops[i], numbers);
    free(numbers);
    return done;
}
