/* regions_oracle_loops.c - contexts, and how loops ran in them. */
#include "support/regions_oracle.h"

#include "base/compiler.h"

bool is_context_of(const sd3_profile *profile, uint32_t context, const struct path *path)
{
    for (; path->parent; path = path->parent) {
        const sd3_context *found = &profile->regions->contexts[context];
        if (found->call != path->call || found->recursive != path->recursive || found->cut)
            return false;
        context = found->parent;
    }
    return context == 0;
}

const sd3_loop_context *context_of(const sd3_profile *profile, const struct span *invocation)
{
    const sd3_loop_detail *detail = sd3_find_loop(profile, invocation->id)->detail;
    for (size_t i = 0; i < detail->context_count; i++)
        if (is_context_of(profile, detail->contexts[i].context, invocation->path))
            return &detail->contexts[i];
    return NULL;
}

static const char *check_contexts(const struct history *history, const sd3_profile *profile)
{
    const sd3_regions *regions = profile->regions;
    CHECK(regions->context_count == history->paths.count);
    for (uint32_t i = 1; i < regions->context_count; i++) {
        const sd3_context *context = &regions->contexts[i];
        CHECK(context->parent < i && sd3_find_call(profile, SD3_REF_ID(context->call)));
        for (uint32_t k = 1; k < i; k++)
            CHECK(regions->contexts[k].parent != context->parent ||
                  regions->contexts[k].call < context->call);
        size_t matches = 0;
        for (size_t k = 0; k < history->paths.count; k++)
            matches += is_context_of(profile, i, history->paths.items[k]);
        CHECK(matches == 1);
    }
    return NULL;
}

static bool is_invocation(const struct span *span, uint32_t loop)
{
    return span->kind == SPAN_LOOP && span->id == loop;
}

static const struct span *innermost_loop(const struct scope *scope)
{
    while (scope->span->kind == SPAN_CALL)
        scope = scope->span->around;
    return scope->span;
}

static bool has_hazard(const struct history *history, const struct span *invocation,
                       const sd3_hazard *hazard)
{
    for (size_t time = invocation->start; time < min_u64(invocation->end, history->count); time++) {
        const sd3_event *event = &history->events[time];
        if (event->kind == SD3_HAZARD && event->id == hazard->site && event->size == hazard->kind &&
            (hazard->kind != SD3_HAZARD_EARLY_EXIT ||
             innermost_loop(history->scopes[time]) == invocation))
            return true;
    }
    for (size_t i = 0; hazard->kind == SD3_HAZARD_LATE_FREE && i < history->facts.count; i++) {
        const struct fact *fact = &history->facts.items[i];
        if (fact->kind != MEETS_FREE || history->events[fact->source].id != hazard->site)
            continue;
        const struct scope *carrier = carrier_of(history, fact);
        if (carrier && carrier->span == invocation)
            return true;
    }
    return false;
}

static const char *check_context(const struct history *history, const sd3_profile *profile,
                                 const sd3_loop *loop, const sd3_loop_context *context)
{
    ARRAY_OF(const struct span *) own = {0};
    uint64_t iterations = 0, most_iterations = 0;
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct span *span = history->spans.items[i];
        if (is_invocation(span, loop->id) && is_context_of(profile, context->context, span->path)) {
            REQUIRE(ARRAY_PUSH(own, span));
            iterations += span->iters;
            most_iterations = max_u64(most_iterations, span->iters);
        }
    }
    size_t hazards = 0;
    bool in_order = true;
    for (const sd3_hazard *hazard = loop->hazards; hazard < loop->hazards + loop->hazard_count;
         hazard++) {
        bool has = false;
        for (size_t i = 0; i < own.count && !has; i++)
            has = has_hazard(history, own.items[i], hazard);
        if (has)
            in_order &= hazards < context->hazard_count && context->hazards[hazards] == hazard;
        hazards += has;
    }
    free((void *)own.items);
    CHECK(own.count > 0 && context->invocations == own.count);
    CHECK(context->iterations == iterations && context->most_iterations == most_iterations);
    CHECK(context->hazard_count == hazards && in_order);
    return NULL;
}

static sd3_ref loop_directly_around(const struct span *span)
{
    return span->around->span->kind == SPAN_LOOP ? SD3_REF(span->around->span->id) : 0;
}

static uint32_t own_events(const struct history *history, const struct span *invocation)
{
    uint32_t ran = 0;
    for (size_t time = invocation->start; time < min_u64(invocation->end, history->count); time++) {
        const sd3_event *event = &history->events[time];
        if (history->scopes[time]->span != invocation)
            continue;
        if (event->kind == SD3_READ && event->size)
            ran |= SD3_RAN_OWN_READS;
        if ((event->kind == SD3_WRITE || event->kind == SD3_ALLOC || event->kind == SD3_FREE) &&
            event->size)
            ran |= SD3_RAN_OWN_WRITES;
        if (event->kind == SD3_CALL)
            ran |= SD3_RAN_OWN_CALLS;
    }
    return ran;
}

static uint32_t inner_loops(const struct history *history, const struct span *invocation,
                            sd3_loop_detail *detail)
{
    uint32_t ran = 0;
    uint64_t filled = 0;
    const struct scope *last = NULL;
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct span *inner = history->spans.items[i];
        if (inner->kind != SPAN_LOOP || inner->around->span != invocation)
            continue;
        ran |= detail->inner != SD3_REF(inner->id) ? SD3_RAN_SEVERAL_INNER : 0;
        ran |= inner->around == last ? SD3_RAN_INNER_TWICE : 0;
        filled += inner->around != last && inner->around->iters > 0 &&
                  inner->around->iters < invocation->iters;
        last = inner->around;
    }
    return ran | (filled + 1 < invocation->iters ? SD3_RAN_INNER_NEVER : 0);
}

static uint32_t differences(const struct span *a, const struct span *b)
{
    uint32_t ran = loop_directly_around(a) != loop_directly_around(b) ? SD3_RAN_SEVERAL_OUTER : 0;
    if (a->iters && b->iters && (a->step != b->step || !a->step))
        ran |= SD3_RAN_VARIED_STEP;
    return ran;
}

static uint64_t last_index_of(const struct span *span)
{
    return (uint64_t)index_of(&(struct scope){(struct span *)span, span->iters});
}

/* Whether it ends short of the latest loop that had an iteration in the same invocation. */
static bool recedes(const struct history *history, const struct span *span)
{
    const struct span *before = NULL;
    for (struct span *const *other = history->spans.items; *other != span; other++)
        if ((*other)->kind == SPAN_LOOP && (*other)->around->span == span->around->span &&
            (*other)->iters)
            before = *other;
    int64_t gain =
        before && span->iters ? (int64_t)(last_index_of(span) - last_index_of(before)) : 0;
    return span->step < 0 ? gain > 0 : gain < 0;
}

/* From the first loop that ran in the same invocation. An open one has no trip count yet. */
static uint32_t differences_in_bounds(const struct history *history, const struct span *span)
{
    if (!loop_directly_around(span) || span->end == NEVER)
        return 0;
    struct span *const *first = history->spans.items;
    while ((*first)->kind != SPAN_LOOP || (*first)->around->span != span->around->span)
        first++;
    bool other = (*first)->id != span->id;
    return (other || (*first)->first_index != span->first_index ? SD3_RAN_VARIED_START : 0) |
           (other || (*first)->iters != span->iters ? SD3_RAN_VARIED_TRIPS : 0) |
           (recedes(history, span) ? SD3_RAN_RECEDING_END : 0);
}

static sd3_loop_detail describe(const struct history *history, uint32_t loop)
{
    sd3_loop_detail detail = {.step = 1};
    for (size_t i = history->spans.count; i-- > 1;) {
        const struct span *span = history->spans.items[i];
        if (span->kind == SPAN_LOOP && loop_directly_around(span) == SD3_REF(loop))
            detail.inner = SD3_REF(span->id);
        if (is_invocation(span, loop) && loop_directly_around(span))
            detail.outer = loop_directly_around(span);
        if (is_invocation(span, loop) && span->iters)
            detail.step = span->step;
    }
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct span *span = history->spans.items[i];
        if (!is_invocation(span, loop))
            continue;
        detail.ran |= own_events(history, span) | inner_loops(history, span, &detail) |
                      differences_in_bounds(history, span);
        if (span->iters)
            detail.ran |= (span->indexed ? 0 : SD3_RAN_UNINDEXED) |
                          (span->step > 0 ? SD3_RAN_UPWARD : 0) |
                          (span->step < 0 ? SD3_RAN_DOWNWARD : 0);
        for (size_t k = 0; k <= i; k++)
            if (is_invocation(history->spans.items[k], loop))
                detail.ran |= differences(history->spans.items[k], span);
    }
    return detail;
}

static const char *check_shape(const sd3_loop_detail *found, sd3_loop_detail expected)
{
    CHECK(found->outer == expected.outer);
    CHECK(found->inner == expected.inner);
    CHECK(found->step == expected.step);
    if (found->ran != expected.ran)
        fprintf(stderr, "ran %#x, not %#x\n", found->ran, expected.ran);
    CHECK(found->ran == expected.ran);
    return NULL;
}

const char *check_loop_details(const struct history *history, const sd3_profile *profile)
{
    const char *failure = check_contexts(history, profile);
    for (const sd3_loop *loop = profile->loops;
         loop < profile->loops + profile->loop_count && !failure; loop++) {
        const sd3_loop_detail *detail = loop->detail;
        uint64_t invocations = 0;
        for (size_t i = 0; i < detail->context_count && !failure; i++) {
            CHECK(i == 0 || detail->contexts[i - 1].context < detail->contexts[i].context);
            invocations += detail->contexts[i].invocations;
            failure = check_context(history, profile, loop, &detail->contexts[i]);
        }
        if (failure)
            return failure;
        CHECK(invocations == loop->invocations);
        failure = check_shape(detail, describe(history, loop->id));
    }
    return failure;
}
