#include "tools/ir/run.h"

#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/saved_json.h"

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

static size_t length_of(const json_object *array)
{
    return array ? json_object_array_length(array) : 0;
}

static void add_sites(struct run *run, const json_object *records, bool are_loops)
{
    for (uint32_t i = 0; i < length_of(records); i++) {
        const json_object *record = json_object_array_get_idx(records, i);
        const char *file = text_of(record, "file"), *variable = text_of(record, "variable");
        run->sites[run->site_count++] = (struct run_site){
            file ? file : "", variable ? variable : "", (uint32_t)number_of(record, "line"),
            (uint32_t)number_of(record, "column"), are_loops ? NO_SITE : i};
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

static unsigned kind_of(const char *type)
{
    static const char *const types[] = {"RAW", "WAR", "WAW"};
    static const unsigned kinds[] = {SD3_IR_FLOW, SD3_IR_ANTI, SD3_IR_OUTPUT};
    for (size_t i = 0; type && i < sizeof types / sizeof *types; i++)
        if (strcmp(type, types[i]) == 0)
            return kinds[i];
    return SD3_IR_NONE;
}

static bool names_site(const json_object *record, const char *key, size_t site_count)
{
    const json_object *site = member(record, key, json_type_int);
    return site && (uint64_t)json_object_get_int64(site) < site_count;
}

static bool add_dependences(struct run *run, const json_object *records, const uint32_t *places,
                            size_t site_count, const char *path)
{
    for (size_t i = 0; i < length_of(records); i++) {
        const json_object *record = json_object_array_get_idx(records, i);
        unsigned kind = kind_of(text_of(record, "type"));
        if (!kind)
            return complain("%s: the type of dependence %zu is not RAW, WAR or WAW", path, i);
        if (!names_site(record, "source", site_count) || !names_site(record, "sink", site_count))
            return complain("%s: the source or sink of dependence %zu is no site", path, i);
        run->dependences[run->dependence_count++] = (struct run_dependence){
            places[number_of(record, "source")], places[number_of(record, "sink")], kind};
    }
    qsort(run->dependences, run->dependence_count, sizeof *run->dependences, by_ends);
    return true;
}

bool run_read(struct run *run, const char *path)
{
    static const struct saved_kind a_profile = {"profile", "sd3-run --format json", "dependences"};
    *run = (struct run){.document = saved_json_read(path, &a_profile)};
    if (!run->document)
        return false;
    run->is_whole = flag_of(run->document, "complete") && !flag_of(run->document, "gaps");
    const json_object *sites = member(run->document, "sites", json_type_array),
                      *loops = member(run->document, "loops", json_type_array),
                      *dependences = member(run->document, "dependences", json_type_array);

    /* One more of each, so that none is NULL. */
    uint32_t *places = calloc(length_of(sites) + 1, sizeof *places);
    run->sites = calloc(length_of(sites) + length_of(loops) + 1, sizeof *run->sites);
    run->dependences = calloc(length_of(dependences) + 1, sizeof *run->dependences);
    if (!places || !run->sites || !run->dependences) {
        free(places);
        return complain("%s", sd3_status_text(SD3_E_MEMORY));
    }
    add_sites(run, sites, false);
    add_sites(run, loops, true);
    number_places(run, places);
    bool valid = add_dependences(run, dependences, places, length_of(sites), path);
    free(places);
    return valid;
}

void run_free(struct run *run)
{
    free(run->sites);
    free(run->dependences);
    json_object_put(run->document);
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
