/*
 * regions.c - the parts' contexts, vectors and witnesses go back into findings, as if one session
 * had made them, and are published again.
 */
#include "regions/regions.h"
#include "merge/merger.h"
#include "regions/findings.h"

#include <stdlib.h>

/* A path of calls that some part has. */
struct path {
    uint32_t parent;
    sd3_ref call;
    uint32_t cutters; /* Parts in which it also stands for longer paths. */
    uint32_t kept_by; /* Of those that cut its parent, the parts that have it all the same. */
    uint32_t context; /* In the findings. */
    bool is_folded;   /* That context is a shorter path's. */
    bool recursive;
};

struct gathering {
    struct merger *merger;
    struct findings *findings;
    struct ledger paths;
    const struct part *part;
    uint32_t *part_paths; /* By the part's contexts. */
    bool *is_described;   /* By its dependences: the vectors and passages have been added. */
};

/* Finding the paths again only finds their places. */
static bool find_paths(struct gathering *gathering, bool counts)
{
    const sd3_regions *regions = gathering->part->profile->regions;
    for (size_t i = 0; i < regions->context_count; i++) {
        const sd3_context *context = &regions->contexts[i];
        const uint32_t key[2] = {i ? gathering->part_paths[context->parent] : UINT32_MAX,
                                 i ? merged_call(gathering->part, context->call) : 0};
        struct path *path = ledger_at(&gathering->paths, key, sizeof key);
        if (!path)
            return false;
        gathering->part_paths[i] = (uint32_t)(path - (struct path *)gathering->paths.rows);
        path->recursive |= context->recursive;
        path->cutters += counts && context->cut;
        path->kept_by += counts && i && regions->contexts[context->parent].cut;
    }
    return true;
}

/* A path that one run has cut off gets no context, as that run's verdict for it is not known. */
static bool make_contexts(struct gathering *gathering)
{
    struct findings *findings = gathering->findings;
    struct path *paths = gathering->paths.rows;
    for (size_t i = 0; i < gathering->paths.count; i++) {
        struct path *path = &paths[i];
        if (i > 0) {
            const struct path *parent = &paths[path->parent];
            path->is_folded = parent->is_folded || path->kept_by < parent->cutters ||
                              findings->contexts.count == SD3_MAX_CONTEXTS;
            path->context = path->is_folded ? parent->context : (uint32_t)findings->contexts.count;
            if (!path->is_folded &&
                !ARRAY_PUSH(findings->contexts, (sd3_context){parent->context, path->call}))
                return false;
        }
        findings->contexts.items[path->context].recursive |= path->recursive;
        findings->contexts.items[path->context].cut |= path->cutters || path->is_folded;
    }
    return true;
}

static uint32_t merged_context(const struct gathering *gathering, uint32_t context)
{
    return ((const struct path *)ledger_row(&gathering->paths, gathering->part_paths[context]))
        ->context;
}

static void add_shape(struct loop_shape *shape, const struct part *part, const sd3_loop *loop)
{
    sd3_loop_detail *detail = &shape->detail;
    sd3_ref outer = merged_loop_ref(part, loop->detail->outer);
    sd3_ref inner = merged_loop_ref(part, loop->detail->inner);
    int64_t step = loop->iterations ? loop->detail->step : 0;
    detail->ran |= loop->detail->ran |
                   (shape->begun && outer != detail->outer ? SD3_RAN_SEVERAL_OUTER : 0U) |
                   (inner && detail->inner && inner != detail->inner ? SD3_RAN_SEVERAL_INNER : 0U) |
                   (step && detail->step && step != detail->step ? SD3_RAN_VARIED_STEP : 0U);
    detail->outer = detail->outer ? detail->outer : outer;
    detail->inner = detail->inner ? detail->inner : inner;
    detail->step = detail->step ? detail->step : step;
    shape->begun = true;
}

static bool add_crossing(struct gathering *gathering, struct crossing crossing,
                         const sd3_vector *vector)
{
    crossing.key.depth = (uint16_t)min_u64(vector->depth, SD3_MAX_NEST_DEPTH);
    for (size_t k = 0; k < crossing.key.depth; k++) {
        const sd3_component *component = &vector->components[k];
        if (k > 0)
            crossing.key.inner[k - 1] = merged_loop(gathering->part, component->loop);
        crossing.key.directions |= component->directions << k * DIRECTION_BITS;
        crossing.distances[k] = (struct bounds){component->least, component->greatest};
    }
    struct crossing *row =
        sd3i_ledger_add(&gathering->findings->crossings, &crossing.key, sizeof crossing.key);
    if (row)
        *row = crossing;
    return row;
}

static bool is_same_witness(const sd3_witness *a, const sd3_witness *b)
{
    return a->address == b->address && a->thread == b->thread &&
           a->source.index == b->source.index && a->source.context == b->source.context &&
           a->sink.index == b->sink.index && a->sink.context == b->sink.context;
}

/* A profile no longer says which vector or passage was in which context. So one crossing has the
   context's witness, and the others, whose own can never be chosen, have the rest. */
static bool add_crossings(struct gathering *gathering, uint32_t place,
                          const sd3_dependence *dependence, const sd3_witness *witness)
{
    const struct part *part = gathering->part;
    const sd3_dependence_detail *detail = dependence->detail;
    struct crossing crossing = {{place, merged_site(part, dependence->source),
                                 merged_site(part, dependence->sink), (uint16_t)dependence->type},
                                2 * (uint64_t)part->number +
                                    (is_same_witness(witness, &detail->witness) ? 1 : 2),
                                *witness};
    crossing.witness.source.context = merged_context(gathering, witness->source.context);
    crossing.witness.sink.context = merged_context(gathering, witness->sink.context);
    bool done = add_crossing(gathering, crossing, detail->vectors);

    bool *is_described = &gathering->is_described[dependence - part->profile->dependences];
    crossing.witness.thread = UINT32_MAX;
    for (size_t i = 1; !*is_described && i < detail->vector_count; i++)
        done &= add_crossing(gathering, crossing, &detail->vectors[i]);
    for (size_t i = 0; !*is_described && i < detail->passage_count; i++) {
        crossing.key.passage = (sd3_passage){merged_call(part, detail->passages[i].source_call),
                                             merged_call(part, detail->passages[i].sink_call)};
        done &= add_crossing(gathering, crossing, detail->vectors);
    }
    *is_described = true;
    return done;
}

static bool add_place(struct gathering *gathering, uint32_t loop, const sd3_loop_context *context)
{
    struct findings *findings = gathering->findings;
    struct place_key key = {loop, merged_context(gathering, context->context)};
    struct place *place = ledger_at(&findings->places, &key, sizeof key);
    if (!place)
        return false;
    add_up(&place->invocations, context->invocations);
    add_up(&place->iterations, context->iterations);
    place->most_iterations = max_u64(place->most_iterations, context->most_iterations);

    uint32_t number = (uint32_t)(place - (struct place *)findings->places.rows);
    bool done = true;
    for (size_t i = 0; done && i < context->hazard_count; i++) {
        const sd3_hazard *hazard = context->hazards[i];
        struct place_hazard row = {
            number, hazard_key(hazard->kind, merged_site(gathering->part, hazard->site))};
        done = ledger_at(&findings->hazards, &row, sizeof row);
    }
    for (size_t i = 0; done && i < context->carried_count; i++)
        done = !context->carried[i]->detail ||
               add_crossings(gathering, number, context->carried[i], &context->witnesses[i]);
    return done;
}

static bool add_loops(struct gathering *gathering)
{
    const struct part *part = gathering->part;
    for (size_t i = 0; i < part->profile->loop_count; i++) {
        const sd3_loop *loop = &part->profile->loops[i];
        uint32_t id = part->ids[LOOPS][i];
        if (!ARRAY_RESERVE(gathering->findings->loops, (size_t)id + 1))
            return false;
        add_shape(&gathering->findings->loops.items[id], part, loop);
        for (size_t k = 0; k < loop->detail->context_count; k++)
            if (!add_place(gathering, id, &loop->detail->contexts[k]))
                return false;
    }
    return true;
}

static bool gather_part(struct gathering *gathering, const struct part *part, bool has_contexts)
{
    const sd3_profile *profile = part->profile;
    gathering->part = part;
    gathering->part_paths = calloc(profile->regions->context_count, sizeof(uint32_t));
    gathering->is_described = calloc(profile->dependence_count + 1, sizeof(bool));
    bool done = gathering->part_paths && gathering->is_described &&
                find_paths(gathering, !has_contexts) && (!has_contexts || add_loops(gathering));
    free(gathering->part_paths);
    free(gathering->is_described);
    return done;
}

/* A vector that one part lacks could be any, whatever the others have. */
static bool has_all_details(const sd3_profile *profile)
{
    bool has_all = profile->regions->context_count > 0 &&
                   (profile->evidence->calls || !profile->regions->call_count);
    for (size_t i = 0; i < profile->loop_count; i++)
        has_all &= profile->loops[i].detail != NULL;
    for (size_t i = 0; i < profile->dependence_count; i++) {
        const sd3_dependence *dependence = &profile->dependences[i];
        has_all &= !dependence->carried || (dependence->detail && dependence->detail->vector_count);
    }
    return has_all;
}

bool sd3i_merge_regions(struct merger *merger)
{
    FOR_EACH_PART (part, merger) {
        bool is_tallied = part->number < merger->tallied;
        merger->keeps_nests =
            merger->keeps_nests &&
            (is_tallied ? has_all_details(part->profile) : !part->profile->dependence_count);
    }
    if (!merger->keeps_nests)
        return true;
    struct gathering gathering = {merger, sd3i_findings_create(), {sizeof(struct path)}};
    bool done = gathering.findings;
    for (uint32_t i = 0; done && i < merger->tallied; i++)
        done = gather_part(&gathering, &merger->parts[i], false);
    done = done && make_contexts(&gathering);
    for (uint32_t i = 0; done && i < merger->tallied; i++)
        done = gather_part(&gathering, &merger->parts[i], true);
    done = done && sd3i_add_loop_regions(merger->profile, gathering.findings);
    sd3i_findings_destroy(gathering.findings);
    sd3i_ledger_destroy(&gathering.paths);
    return done;
}
