#include "tools/ir/run.h"

#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/saved_profile.h"

#include <stdlib.h>
#include <string.h>

#define NO_SITE UINT32_MAX

static int by_place(const void *first, const void *second)
{
    const struct run_site *a = first, *b = second;
    int order = compare_u64(a->line, b->line);
    if (!order)
        order = compare_u64(a->column, b->column);
    return order ? order : strcmp(a->file, b->file);
}

static int by_ends(const void *first, const void *second)
{
    const struct run_dependence *a = first, *b = second;
    int order = compare_u64(a->source, b->source);
    if (!order)
        order = compare_u64(a->sink, b->sink);
    return order ? order : compare_u64(a->kind, b->kind);
}

static void add_site(struct run *run, const sd3_site_info *info, uint32_t id)
{
    run->sites[run->site_count++] =
        (struct run_site){info->file ? info->file : "", info->variable ? info->variable : "",
                          info->line, info->column, id};
}

static void add_sites(struct run *run)
{
    const sd3_profile *profile = run->profile;
    for (size_t i = 0; i < profile->site_count; i++)
        add_site(run, &profile->sites[i].info, profile->sites[i].id);
    for (size_t i = 0; i < profile->loop_count; i++) {
        const sd3_loop_info *loop = &profile->loops[i].info;
        add_site(run,
                 &(sd3_site_info){.file = loop->file, .line = loop->line, .column = loop->column},
                 NO_SITE);
    }
}

/* `places` receives the place of each of the profile's sites. */
static void number_places(struct run *run, uint32_t *places)
{
    struct run_site *sites = run->sites;
    qsort(sites, run->site_count, sizeof *sites, by_place);
    for (uint32_t i = 0; i < run->site_count; i++) {
        sites[i].place = i && by_place(&sites[i - 1], &sites[i]) == 0 ? sites[i - 1].place : i;
        if (sites[i].id != NO_SITE)
            places[sites[i].id] = sites[i].place;
    }
}

static void add_dependences(struct run *run, const uint32_t *places)
{
    static const unsigned kinds[] = {
        [SD3_RAW] = SD3_IR_FLOW, [SD3_WAR] = SD3_IR_ANTI, [SD3_WAW] = SD3_IR_OUTPUT};
    for (size_t i = 0; i < run->profile->dependence_count; i++) {
        const sd3_dependence *seen = &run->profile->dependences[i];
        run->dependences[run->dependence_count++] =
            (struct run_dependence){places[seen->source], places[seen->sink], kinds[seen->type]};
    }
    qsort(run->dependences, run->dependence_count, sizeof *run->dependences, by_ends);
}

bool run_read(struct run *run, const char *path)
{
    *run = (struct run){.profile = saved_profile_load(path)};
    const sd3_profile *profile = run->profile;
    if (!profile)
        return false;
    run->is_whole = sd3_profile_is_whole(profile) && !profile->has_gaps;

    /* One more of each, so that none is NULL. A loaded site's id is its index. */
    uint32_t *places = calloc(profile->site_count + 1, sizeof *places);
    run->sites = calloc(profile->site_count + profile->loop_count + 1, sizeof *run->sites);
    run->dependences = calloc(profile->dependence_count + 1, sizeof *run->dependences);
    bool has_room = places && run->sites && run->dependences;
    if (has_room) {
        add_sites(run);
        number_places(run, places);
        add_dependences(run, places);
    }
    free(places);
    return has_room || complain("%s", sd3_status_text(SD3_E_MEMORY));
}

void run_free(struct run *run)
{
    free(run->sites);
    free(run->dependences);
    sd3_profile_destroy(run->profile);
}

size_t run_first_site_from(const struct run *run, uint32_t line)
{
    size_t low = 0, high = run->site_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (run->sites[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool run_has(const struct run *run, struct run_dependence dependence)
{
    return bsearch(&dependence, run->dependences, run->dependence_count, sizeof dependence,
                   by_ends) != NULL;
}
