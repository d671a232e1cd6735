#include "profile/unexecuted.h"

#include "profile/code_graph.h"
#include "profile/code_places.h"

#include <stdlib.h>
#include <string.h>

enum fate {
    UNEXAMINED,
    RAN,
    RAN_UNLISTED, /* It belongs in sd3_profile.reached. */
    NEVER_RAN     /* It belongs in sd3_profile.unexecuted. */
};

/* Functions that return false have run out of memory. */
struct search {
    sd3_profile *profile;
    const struct tally *tally;
    struct code_graph graph;
    struct executed_places places;
    uint8_t *fates;
    sd3_ref *site_finders; /* The latest loop whose search came to each. */
    sd3_ref *node_finders;
    uint32_t *site_numbers; /* The place of each in the profile's list. */
    size_t *pending;        /* Nodes. */
    size_t pending_count;
    ARRAY_OF(uint32_t) found;
};

static bool has_run(struct search *search, uint32_t site)
{
    if (search->fates[site] == UNEXAMINED)
        search->fates[site] =
            sd3i_is_executed_place(&search->places, &tally_site(search->tally, site)->info)
                ? RAN
                : NEVER_RAN;
    return search->fates[site] != NEVER_RAN;
}

static void come_to_node(struct search *search, sd3_ref loop, size_t node)
{
    if (search->node_finders[node] != loop)
        search->pending[search->pending_count++] = node;
    search->node_finders[node] = loop;
}

/* A call that never ran stands for all that lies behind it. */
static bool come_to_code(struct search *search, sd3_ref loop, const sd3_code_info *code)
{
    uint32_t site = SD3_REF_ID(code->site);
    if (!code->site || has_run(search, site)) {
        if (code->callee)
            come_to_node(search, loop, search->graph.first_routine + code->callee);
        return true;
    }
    bool is_known = search->site_finders[site] == loop;
    search->site_finders[site] = loop;
    return is_known || ARRAY_PUSH(search->found, site);
}

static bool search_loop(struct search *search, sd3_loop *loop)
{
    const struct code_graph *graph = &search->graph;
    search->found.count = 0;
    come_to_node(search, SD3_REF(loop->id), loop->id);
    while (search->pending_count) {
        size_t node = search->pending[--search->pending_count];
        for (size_t i = graph->starts[node]; i < graph->starts[node + 1]; i++) {
            size_t entry = graph->entries[i];
            if (entry < graph->node_count)
                come_to_node(search, SD3_REF(loop->id), entry);
            else if (!come_to_code(search, SD3_REF(loop->id),
                                   &graph->code[entry - graph->node_count]))
                return false;
        }
    }
    size_t count = search->found.count;
    if (count == 0)
        return true;
    uint32_t *sites = sd3_profile_allocate(search->profile, count, sizeof *sites);
    if (!sites)
        return false;
    loop->unexecuted = memcpy(sites, search->found.items, count * sizeof *sites);
    loop->unexecuted_count = count;
    return true;
}

static bool list_sites(const struct search *search, enum fate fate, const sd3_site **list,
                       size_t *count)
{
    size_t id_limit = search->tally->sites.capacity, total = 0;
    for (size_t id = 0; id < id_limit; id++)
        total += search->fates[id] == fate;
    if (total == 0)
        return true;
    sd3_site *sites = sd3_profile_allocate(search->profile, total, sizeof *sites);
    *list = sites;
    for (uint32_t id = 0; sites && id < id_limit; id++) {
        if (search->fates[id] != fate)
            continue;
        search->site_numbers[id] = (uint32_t)*count;
        if (!sd3i_copy_code_place(search->profile, id, &tally_site(search->tally, id)->info,
                                  &sites[(*count)++]))
            return false;
    }
    return sites;
}

static void note_what_ran(struct search *search)
{
    const struct tally *tally = search->tally;
    const sd3_profile *profile = search->profile;
    for (size_t i = 0; i < search->graph.code_count; i++) {
        sd3_ref site = search->graph.code[i].site;
        if (site && tally_site(tally, SD3_REF_ID(site))->has_run)
            search->fates[SD3_REF_ID(site)] = RAN_UNLISTED;
    }
    for (size_t i = 0; i < profile->site_count && profile->sites[i].id < tally->sites.capacity; i++)
        search->fates[profile->sites[i].id] = RAN;
}

static bool search_loops(struct search *search)
{
    sd3_profile *profile = search->profile;
    size_t sites = search->tally->sites.capacity + 1;
    search->fates = calloc(sites, sizeof *search->fates);
    search->site_finders = calloc(sites, sizeof *search->site_finders);
    search->node_finders = calloc(search->graph.node_count, sizeof *search->node_finders);
    search->pending = calloc(search->graph.node_count, sizeof *search->pending);
    search->site_numbers = calloc(sites, sizeof *search->site_numbers);
    if (!search->fates || !search->site_numbers || !search->site_finders || !search->node_finders ||
        !search->pending)
        return false;

    note_what_ran(search);
    if (!list_sites(search, RAN_UNLISTED, &profile->reached, &profile->reached_count) ||
        !sd3i_gather_executed_places(&search->places, profile))
        return false;
    for (size_t i = 0; i < profile->loop_count; i++)
        if (lists_unexecuted(profile, &profile->loops[i]) &&
            !search_loop(search, (sd3_loop *)&profile->loops[i]))
            return false;
    if (!list_sites(search, NEVER_RAN, &profile->unexecuted, &profile->unexecuted_count))
        return false;
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        for (size_t i = 0; i < loop->unexecuted_count; i++)
            ((uint32_t *)loop->unexecuted)[i] = search->site_numbers[loop->unexecuted[i]];
    return sd3i_settle_unexecuted(profile);
}

bool sd3i_profile_add_unexecuted(sd3_profile *profile, const struct tally *tally)
{
    struct search search = {profile, tally};
    bool done = sd3i_code_graph_build(&search.graph, tally, profile) &&
                (search.graph.code_count == 0 || search_loops(&search));
    sd3i_code_graph_destroy(&search.graph);
    free((void *)search.places.sites.items);
    free(search.fates);
    free(search.site_finders);
    free(search.site_numbers);
    free(search.node_finders);
    free(search.pending);
    free(search.found.items);
    return done;
}
