/* regions_oracle_dependences.c - vectors, passages and witnesses. */
#include "support/regions_oracle.h"

#include "base/compiler.h"

/* A fact that a loop carries. */
struct instance {
    const struct fact *fact;
    const sd3_dependence *dependence;
    const struct span *invocation;
    const sd3_loop_context *context;
    const struct scope *source, *sink;
    sd3_component components[SD3_MAX_NEST_DEPTH];
    size_t depth;
};

struct instances {
    const sd3_profile *profile;
    const struct instance *first, *end; /* Of one dependence, in the order of the facts. */
};

static sd3_component component_between(const struct scope *source, const struct scope *sink)
{
    int64_t distance = index_of(sink) - index_of(source);
    int64_t forward = sink->span->step < 0 ? -distance : distance;
    uint32_t direction = forward > 0 ? SD3_DIRECTION_LATER : SD3_DIRECTION_EARLIER;
    return (sd3_component){sink->span->id, forward ? direction : SD3_DIRECTION_SAME, distance,
                           distance};
}

static void find_vector(struct instance *instance)
{
    const struct scope *source = scope_of(instance->invocation, instance->source);
    const struct scope *sink = scope_of(instance->invocation, instance->sink);
    do {
        instance->components[instance->depth++] = component_between(source, sink);
        source = scope_inside(source->span, instance->source);
        sink = scope_inside(sink->span, instance->sink);
    } while (instance->depth < SD3_MAX_NEST_DEPTH && source && sink &&
             source->span->kind == SPAN_LOOP && sink->span->kind == SPAN_LOOP &&
             source->span->id == sink->span->id);
}

static bool holds(const sd3_vector *vector, const struct instance *instance)
{
    bool inside = vector->depth == instance->depth;
    for (size_t i = 0; inside && i < vector->depth; i++) {
        const sd3_component *set = &vector->components[i], *one = &instance->components[i];
        inside = set->loop == one->loop && (set->directions & one->directions) &&
                 set->least <= one->least && one->least <= set->greatest;
    }
    return inside;
}

/* Whether each of its bounds and directions happened. */
static bool is_tight(const sd3_vector *vector, struct instances all)
{
    for (size_t i = 0; i < vector->depth; i++) {
        sd3_component seen = {.least = INT64_MAX, .greatest = INT64_MIN};
        for (const struct instance *one = all.first; one < all.end; one++) {
            if (!holds(vector, one))
                continue;
            int64_t distance = one->components[i].least;
            seen.directions |= one->components[i].directions;
            seen.least = distance < seen.least ? distance : seen.least;
            seen.greatest = distance > seen.greatest ? distance : seen.greatest;
        }
        const sd3_component *said = &vector->components[i];
        if (said->directions != seen.directions || said->least != seen.least ||
            said->greatest != seen.greatest)
            return false;
    }
    return true;
}

static const char *check_vectors(const sd3_dependence *dependence, struct instances all)
{
    const sd3_dependence_detail *detail = dependence->detail;
    for (const struct instance *one = all.first; one < all.end; one++) {
        bool covered = false;
        for (size_t i = 0; i < detail->vector_count; i++)
            covered |= holds(&detail->vectors[i], one);
        CHECK(covered);
    }
    for (size_t i = 0; i < detail->vector_count && dependence->type != SD3_WAR; i++)
        CHECK(is_tight(&detail->vectors[i], all));
    return NULL;
}

static sd3_ref first_call(const struct span *span, const struct scope *end)
{
    const struct scope *next = scope_inside(span, end);
    while (next && next->span->kind != SPAN_CALL)
        next = scope_inside(next->span, end);
    return next ? SD3_REF(next->span->id) : 0;
}

static const char *check_passages(const sd3_dependence_detail *detail, struct instances all)
{
    bool seen[1024] = {false};
    REQUIRE(detail->passage_count <= COUNT_OF(seen));
    for (const struct instance *one = all.first; one < all.end; one++) {
        sd3_ref source = first_call(one->invocation, one->source);
        sd3_ref sink = first_call(one->invocation, one->sink);
        if (!source && !sink)
            continue;
        size_t place = 0;
        while (place < detail->passage_count && (detail->passages[place].source_call != source ||
                                                 detail->passages[place].sink_call != sink))
            place++;
        CHECK(place < detail->passage_count);
        seen[place] = true;
    }
    for (size_t i = 0; i < detail->passage_count; i++)
        CHECK(seen[i]);
    return NULL;
}

static const char *check_witness(const sd3_profile *profile, const sd3_witness *witness,
                                 const struct instance *first)
{
    CHECK(witness->address == first->fact->address && witness->thread == 0);
    CHECK(witness->sink.index == index_of(scope_of(first->invocation, first->sink)));
    CHECK(witness->source.index == index_of(scope_of(first->invocation, first->source)));
    CHECK(is_context_of(profile, witness->sink.context, first->sink->span->path));
    CHECK(is_context_of(profile, witness->source.context, first->source->span->path));
    return NULL;
}

static const char *check_in_context(const sd3_dependence *dependence,
                                    const sd3_loop_context *context, struct instances all)
{
    const struct instance *first = all.first;
    while (first < all.end && first->context != context)
        first++;
    size_t place = 0;
    while (place < context->carried_count && context->carried[place] != dependence)
        place++;
    CHECK((first < all.end) == (place < context->carried_count));
    if (first == all.end)
        return NULL;
    CHECK(place == 0 || context->carried[place - 1] < dependence);
    CHECK(context->verdict >= (dependence->type == SD3_RAW ? SD3_SERIAL : SD3_RENAMABLE));
    return check_witness(all.profile, &context->witnesses[place], first);
}

static const char *check_dependence(const sd3_dependence *dependence, struct instances all)
{
    CHECK(dependence->carried == (all.first < all.end));
    CHECK(dependence->carried == (dependence->detail != NULL));
    if (!dependence->carried)
        return NULL;
    const char *failure = check_vectors(dependence, all);
    failure = failure ? failure : check_passages(dependence->detail, all);
    failure =
        failure ? failure : check_witness(all.profile, &dependence->detail->witness, all.first);
    const sd3_loop_detail *loop = sd3_find_loop(all.profile, dependence->loop)->detail;
    for (size_t i = 0; i < loop->context_count && !failure; i++)
        failure = check_in_context(dependence, &loop->contexts[i], all);
    return failure;
}

static int by_dependence(const void *first, const void *second)
{
    const struct instance *a = first, *b = second;
    return a->dependence != b->dependence
               ? compare_u64((uintptr_t)a->dependence, (uintptr_t)b->dependence)
               : compare_u64((uintptr_t)a->fact, (uintptr_t)b->fact);
}

const char *check_dependence_details(const struct history *history, const sd3_profile *profile)
{
    struct instance *instances = allocate_zeroed(history->facts.count, sizeof *instances);
    struct instance *end = instances;
    for (size_t i = 0; i < history->facts.count; i++) {
        const struct fact *fact = &history->facts.items[i];
        const struct scope *carrier = carrier_of(history, fact);
        if (!carrier || fact->kind == MEETS_FREE)
            continue;
        *end = (struct instance){.fact = fact,
                                 .dependence = sd3_find_carried(profile, carrier->span->id,
                                                                (sd3_dependence_type)fact->kind,
                                                                history->events[fact->source].id,
                                                                history->events[fact->sink].id),
                                 .invocation = carrier->span,
                                 .context = context_of(profile, carrier->span),
                                 .source = history->scopes[fact->source],
                                 .sink = history->scopes[fact->sink]};
        REQUIRE(end->dependence && end->context);
        find_vector(end++);
    }
    qsort(instances, (size_t)(end - instances), sizeof *instances, by_dependence);

    const char *failure = NULL;
    struct instances own = {profile, instances, instances};
    for (size_t i = 0; i < profile->dependence_count && !failure; i++) {
        for (own.first = own.end; own.end < end && own.end->dependence == &profile->dependences[i];)
            own.end++;
        failure = check_dependence(&profile->dependences[i], own);
    }
    free(instances);
    return failure;
}
