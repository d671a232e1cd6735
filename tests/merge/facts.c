#include "merge/facts.h"

#include "support/harness.h"

#include <sd3/locality.h>
#include <sd3/ranking.h>

#include <inttypes.h>
#include <string.h>

struct lister {
    const sd3_profile *profile;
    FILE *out;
};

static void print_site(const struct lister *lister, const sd3_site *site)
{
    if (site->info.name)
        fprintf(lister->out, " %s", site->info.name);
    else
        fprintf(lister->out, " site%u", site->id);
}

static void print_loop(const struct lister *lister, uint32_t id)
{
    const sd3_loop *loop = sd3_find_loop(lister->profile, id);
    if (!loop || loop->info.name)
        fprintf(lister->out, " %s", loop ? loop->info.name : "-");
    else
        fprintf(lister->out, " loop%u", id);
}

static void start_line(const struct lister *lister, const char *kind, uint32_t loop)
{
    fprintf(lister->out, "\n%s", kind);
    print_loop(lister, loop);
}

static void start_dependence(const struct lister *lister, const char *kind,
                             const sd3_dependence *dependence)
{
    start_line(lister, kind, dependence->loop);
    fprintf(lister->out, " %s %d", sd3_dependence_type_name(dependence->type), dependence->carried);
    print_site(lister, sd3_find_site(lister->profile, dependence->source));
    print_site(lister, sd3_find_site(lister->profile, dependence->sink));
}

static void list_dependence(const struct lister *lister, const sd3_dependence *dependence)
{
    start_dependence(lister, "dependence", dependence);
    fprintf(lister->out, " bytes=%" PRIu64 " count=%" PRIu64 " %" PRIu64 "..%" PRIu64 " remedy=%d",
            dependence->bytes, dependence->count, dependence->min_distance,
            dependence->max_distance, dependence->remedy);
    const sd3_dependence_detail *detail = dependence->detail;
    if (detail)
        fprintf(lister->out, " passages=%zu", detail->passage_count);
    for (size_t i = 0; detail && i < detail->vector_count; i++) {
        start_dependence(lister, "vector", dependence);
        for (size_t k = 0; k < detail->vectors[i].depth; k++) {
            const sd3_component *component = &detail->vectors[i].components[k];
            print_loop(lister, component->loop);
            fprintf(lister->out, " %u %" PRId64 "..%" PRId64, component->directions,
                    component->least, component->greatest);
        }
    }
}

static void list_detail(const struct lister *lister, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = loop->detail->legality;
    start_line(lister, "nest", loop->id);
    fprintf(lister->out, " ran=%x interchange=%d simd=%d tiling=%u collapse=%u doacross=%d",
            loop->detail->ran, legality->interchange.legal, legality->simd.ruling.legal,
            legality->tiling.depth, legality->collapse.depth, legality->doacross.ruling.legal);
    for (size_t i = 0; i < loop->detail->context_count; i++) {
        const sd3_loop_context *context = &loop->detail->contexts[i];
        start_line(lister, "context", loop->id);
        const sd3_context *all = lister->profile->regions->contexts;
        for (uint32_t at = context->context; at; at = all[at].parent)
            print_site(lister, sd3_find_call(lister->profile, SD3_REF_ID(all[at].call)));
        fprintf(lister->out, " %s %" PRIu64 " %" PRIu64 " %zu %zu",
                sd3_verdict_name(context->verdict), context->invocations, context->iterations,
                context->carried_count, context->hazard_count);
    }
    const sd3_loop_locality *locality =
        &lister->profile->locality->loops[loop - lister->profile->loops];
    for (size_t i = 0; i < locality->pattern_count; i++) {
        const sd3_access_pattern *pattern = &locality->patterns[i];
        start_line(lister, "pattern", loop->id);
        print_site(lister, sd3_find_site(lister->profile, pattern->site));
        fprintf(lister->out, " %" PRIu64 " %" PRIu64, pattern->accesses, pattern->iterations);
    }
}

static void list_loop(const struct lister *lister, const sd3_loop *loop)
{
    start_line(lister, "loop", loop->id);
    fprintf(lister->out,
            " %s %s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "..%" PRIu64 " %" PRIu64
            " %" PRIu64,
            sd3_verdict_name(loop->verdict), loop->pragma ? loop->pragma : "-", loop->invocations,
            loop->empty_invocations, loop->iterations, loop->fewest_iterations,
            loop->most_iterations, loop->work, loop->accesses);
    for (size_t i = 0; i < loop->variable_count; i++) {
        const sd3_variable *variable = &loop->variables[i];
        fprintf(lister->out, " %s/%d/%u/%d", variable->info.name, variable->info.role,
                variable->clauses, variable->obstacle);
    }
    for (size_t i = 0; i < loop->hazard_count; i++) {
        start_line(lister, sd3_hazard_name(loop->hazards[i].kind), loop->id);
        print_site(lister, sd3_find_site(lister->profile, loop->hazards[i].site));
    }
    for (size_t i = 0; i < loop->footprint_count; i++) {
        const sd3_footprint *footprint = &loop->footprints[i];
        start_line(lister, "footprint", loop->id);
        if (footprint->object)
            print_site(lister, sd3_find_object(lister->profile, footprint->object));
        for (size_t state = 0; state < SD3_BYTE_STATES; state++)
            fprintf(lister->out, " %" PRIu64, footprint->bytes[state]);
    }
    if (loop->detail)
        list_detail(lister, loop);
}

static void list_all(const struct lister *lister)
{
    const sd3_profile *profile = lister->profile;
    fprintf(lister->out, "complete=%d %" PRIu64 " %" PRIu64, profile->complete, profile->work,
            profile->accesses);
    for (size_t i = 0; i < profile->site_count; i++) {
        fprintf(lister->out, "\nsite %" PRIu64, profile->sites[i].narrowest);
        print_site(lister, &profile->sites[i]);
    }
    for (size_t i = 0; i < profile->loop_count; i++)
        list_loop(lister, &profile->loops[i]);
    for (size_t i = 0; i < profile->dependence_count; i++)
        list_dependence(lister, &profile->dependences[i]);
    const sd3_loop_node *nodes = profile->tree->nodes;
    for (size_t i = 1; i < profile->tree->node_count; i++) {
        fprintf(lister->out, "\nnode %d %" PRIu64 " %" PRIu64 " %" PRIu64, nodes[i].recursive,
                nodes[i].invocations, nodes[i].iterations, nodes[i].accesses);
        for (size_t at = i; at; at = nodes[at].parent)
            print_loop(lister, nodes[at].loop);
    }
    for (size_t i = 0; profile->regions && i < profile->regions->pair_count; i++) {
        const sd3_call_pair *pair = &profile->regions->pairs[i];
        fprintf(lister->out, "\npair %" PRIu64 " %" PRIu64 " %" PRIu64 " %d %d", pair->runs,
                pair->conflicts, pair->unpaired, pair->unfinished,
                pair->verdict == SD3_PAIR_INDEPENDENT);
        print_site(lister, sd3_find_call(profile, pair->first));
        print_site(lister, sd3_find_call(profile, pair->second));
    }
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *list_facts(const sd3_profile *profile)
{
    char *text, *rest;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out != NULL);
    list_all(&(struct lister){profile, out});
    REQUIRE(fclose(out) == 0);

    ARRAY_OF(char *) lines = {0};
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        REQUIRE(ARRAY_PUSH(lines, line));
    REQUIRE(lines.items != NULL);
    qsort((void *)lines.items, lines.count, sizeof *lines.items, compare_lines);
    char *sorted = allocate_zeroed(size + 2, 1), *end = sorted;
    for (size_t i = 0; i < lines.count; i++)
        end = stpcpy(stpcpy(end, lines.items[i]), "\n");
    free((void *)lines.items);
    free(text);
    return sorted;
}
