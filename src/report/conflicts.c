#include "report/conflicts.h"

#include "base/compiler.h"
#include "base/text.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

/* The line of a site that has no location is its own. */
static uint64_t line_key(const sd3_site *site)
{
    bool located = is_known(site->info.file) && site->info.line;
    return located ? site->info.line : UINT64_C(1) << 32 | site->id;
}

int sd3i_compare_lines(const sd3_site *a, const sd3_site *b)
{
    int order = compare_texts(a->info.variable, b->info.variable);
    order = order ? order : compare_texts(a->info.file, b->info.file);
    return order ? order : compare_u64(line_key(a), line_key(b));
}

static int compare_variables(const struct conflict *a, const struct conflict *b)
{
    int order = compare_u64(a->type, b->type);
    return order ? order : compare_texts(a->sink->info.variable, b->sink->info.variable);
}

static int compare_groups(const struct conflict *a, const struct conflict *b)
{
    int order = compare_variables(a, b);
    order = order ? order : compare_u64(a->remedy, b->remedy);
    order = order ? order : sd3i_compare_lines(a->sink, b->sink);
    return order ? order : sd3i_compare_lines(a->source, b->source);
}

/* Breaks every tie, so that the order does not depend on how qsort works. */
static int compare_ids(const struct conflict *a, const struct conflict *b)
{
    int order = compare_u64(a->type, b->type);
    order = order ? order : compare_u64(a->source->id, b->source->id);
    return order ? order : compare_u64(a->sink->id, b->sink->id);
}

static int by_group(const void *a, const void *b)
{
    int order = compare_groups(a, b);
    return order ? order : compare_ids(a, b);
}

static int by_importance(const void *first, const void *second)
{
    const struct conflict *a = first;
    const struct conflict *b = second;
    int order = compare_u64(a->type != SD3_RAW, b->type != SD3_RAW);
    order = order ? order : compare_u64(a->repeats_variable, b->repeats_variable);
    order = order ? order : compare_u64(b->count, a->count);
    return order ? order : compare_ids(a, b);
}

static void merge_groups(struct conflicts *conflicts)
{
    size_t kept = 0;
    for (size_t i = 0; i < conflicts->count; i++) {
        const struct conflict *next = &conflicts->items[i];
        if (kept == 0 || compare_groups(&conflicts->items[kept - 1], next) != 0) {
            conflicts->items[kept++] = *next;
            continue;
        }
        struct conflict *group = &conflicts->items[kept - 1];
        group->count = saturating_sum(group->count, next->count);
        group->min_distance = min_u64(group->min_distance, next->min_distance);
        group->max_distance = max_u64(group->max_distance, next->max_distance);
    }
    conflicts->count = kept;
}

static void mark_repeats(struct conflicts *conflicts)
{
    struct conflict *leader = NULL;
    for (size_t i = 0; i < conflicts->count; i++) {
        struct conflict *next = &conflicts->items[i];
        if (!leader || compare_variables(leader, next) != 0) {
            leader = next;
        } else if (next->count > leader->count) {
            leader->repeats_variable = true;
            leader = next;
        } else {
            next->repeats_variable = true;
        }
    }
}

static int by_kind_and_site(const void *first, const void *second)
{
    const sd3_hazard *a = first, *b = second;
    int order = compare_u64(a->kind, b->kind);
    return order ? order : compare_u64(a->site, b->site);
}

static bool has_hazard(const sd3_loop *loop, sd3_hazard_kind kind, uint32_t site)
{
    const sd3_hazard *hazard = loop->hazard_count
                                   ? bsearch(&(sd3_hazard){kind, site}, loop->hazards,
                                             loop->hazard_count, sizeof *hazard, by_kind_and_site)
                                   : NULL;
    return hazard && !sd3_remedy_removes(hazard->remedy);
}

static bool is_stateful_call(const sd3_loop *loop, uint32_t site)
{
    return has_hazard(loop, SD3_HAZARD_ORDERED_IO, site) ||
           has_hazard(loop, SD3_HAZARD_HIDDEN_STATE, site);
}

bool sd3i_find_conflicts(const sd3_profile *profile, const sd3_loop *loop,
                         struct conflicts *conflicts)
{
    *conflicts = (struct conflicts){calloc(loop->dependence_count + 1, sizeof(struct conflict)), 0};
    if (!conflicts->items)
        return false;
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++) {
        const sd3_dependence *dependence = &loop->dependences[i];
        const sd3_site *source = sd3_find_site(profile, dependence->source);
        const sd3_site *sink = sd3_find_site(profile, dependence->sink);
        /* Between two such calls, the hazards say it better than the bytes of a stream's buffer. */
        if (sd3_remedy_removes(dependence->remedy) ||
            (is_stateful_call(loop, source->id) && is_stateful_call(loop, sink->id)))
            continue;
        conflicts->items[conflicts->count++] = (struct conflict){
            .type = dependence->type,
            .remedy = dependence->remedy,
            .first = dependence,
            .source = source,
            .sink = sink,
            .count = dependence->count,
            .min_distance = dependence->min_distance,
            .max_distance = dependence->max_distance,
        };
    }
    qsort(conflicts->items, conflicts->count, sizeof(struct conflict), by_group);
    merge_groups(conflicts);
    mark_repeats(conflicts);
    qsort(conflicts->items, conflicts->count, sizeof(struct conflict), by_importance);
    return true;
}

bool sd3i_conflict_implies(const struct conflict *shown, const struct conflict *other)
{
    const char *name = writer_of(shown)->info.variable;
    if (!is_known(name) || compare_texts(name, writer_of(other)->info.variable) != 0)
        return false;
    /* Each RAW without a remedy is a separate obstacle. Beside one, reuse hardly matters. */
    if (shown->type == SD3_RAW && !shown->remedy)
        return other->type != SD3_RAW;
    return shown->remedy == other->remedy;
}
