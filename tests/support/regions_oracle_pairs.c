/* regions_oracle_pairs.c - pairs of calls. */
#include "support/regions_oracle.h"

#include "base/compiler.h"

/* One run of a pair. */
struct run {
    const struct history *history;
    const struct span *first, *second;
};

static bool is_in_first(struct run run, size_t time)
{
    return run.first->start < time && time < run.first->end;
}

static bool is_after_first(struct run run, size_t time)
{
    return run.first->end < time && time < run.second->end;
}

/* With `claim`, only that conflict counts. */
static bool is_claimed(const sd3_conflict *claim, sd3_conflict found)
{
    return !claim || (claim->kind == found.kind && claim->type == found.type &&
                      claim->hazard == found.hazard && claim->source == found.source &&
                      claim->sink == found.sink && claim->address == found.address);
}

static bool has_dependence(struct run run, const sd3_conflict *claim)
{
    const struct history *history = run.history;
    for (size_t i = 0; i < history->facts.count; i++) {
        const struct fact *fact = &history->facts.items[i];
        if (!is_in_first(run, fact->source) || !is_after_first(run, fact->sink))
            continue;
        sd3_conflict found = {.kind = SD3_CONFLICT_FREE,
                              .source = SD3_REF(history->events[fact->source].id),
                              .address = fact->address};
        if (fact->kind != MEETS_FREE) {
            found.kind = SD3_CONFLICT_DEPENDENCE;
            found.type = (sd3_dependence_type)fact->kind;
            found.sink = SD3_REF(history->events[fact->sink].id);
        }
        if (is_claimed(claim, found))
            return true;
    }
    return false;
}

/* These order a call only against another of them. */
static bool uses_library_state(const sd3_event *event)
{
    return event->kind == SD3_HAZARD &&
           (event->size == SD3_HAZARD_ORDERED_IO || event->size == SD3_HAZARD_HIDDEN_STATE);
}

static bool has_hazard(struct run run, const sd3_conflict *claim)
{
    const sd3_event *events = run.history->events;
    for (size_t time = run.first->start; time < run.second->end; time++) {
        if (events[time].kind != SD3_HAZARD || events[time].size == SD3_HAZARD_EARLY_EXIT)
            continue;
        sd3_conflict found = {.kind = SD3_CONFLICT_HAZARD,
                              .hazard = (sd3_hazard_kind)events[time].size,
                              .source = SD3_REF(events[time].id)};
        if (!uses_library_state(&events[time]) && is_claimed(claim, found))
            return true;
        if (!uses_library_state(&events[time]) || !is_in_first(run, time))
            continue;
        for (size_t later = run.first->end; later < run.second->end; later++) {
            found.sink = SD3_REF(events[later].id);
            if (uses_library_state(&events[later]) && is_claimed(claim, found))
                return true;
        }
    }
    return false;
}

static bool was_unwound(struct run run)
{
    for (size_t i = 0; i < run.history->spans.count; i++) {
        const struct span *span = run.history->spans.items[i];
        if (span->unwound && span->around == run.first->around && run.first->start <= span->start &&
            span->start <= run.second->start)
            return true;
    }
    return false;
}

static bool conflicts(struct run run, const sd3_conflict *claim)
{
    return has_dependence(run, claim) || has_hazard(run, claim) ||
           (was_unwound(run) && is_claimed(claim, (sd3_conflict){.kind = SD3_CONFLICT_UNWOUND}));
}

static bool is_inside_call(const struct span *span, uint32_t site)
{
    for (const struct scope *scope = span->around; scope; scope = scope->span->around)
        if (scope->span->kind == SPAN_CALL && scope->span->id == site)
            return true;
    return false;
}

static void add_weight(const struct history *history, const struct span *call, uint64_t *work,
                       uint64_t *accesses)
{
    for (size_t time = call->start; time < call->end; time++) {
        const sd3_event *event = &history->events[time];
        *work += event->kind == SD3_WORK ? event->size : 0;
        *accesses += (event->kind == SD3_READ || event->kind == SD3_WRITE) && event->size;
    }
}

/* What a pair should be. */
struct expectation {
    sd3_call_pair pair;
    size_t earliest_end;  /* Of a run that conflicts. */
    bool conflict_agrees; /* A run that ends then has the profile's conflict. */
    const struct span *last_first;
    uint64_t paired;
};

static const struct span *caller_of(const struct span *span)
{
    do
        span = span->around->span;
    while (span->kind == SPAN_LOOP);
    return span;
}

static uint32_t gap_of(struct run run)
{
    uint32_t gap = 0;
    for (size_t i = 0; i < run.history->spans.count; i++) {
        const struct span *span = run.history->spans.items[i];
        gap += span->kind == SPAN_CALL && is_after_first(run, span->start) &&
               caller_of(span) == caller_of(run.first);
    }
    return gap;
}

static void add_run(struct expectation *expected, const sd3_call_pair *found, struct run run)
{
    sd3_call_pair *pair = &expected->pair;
    pair->runs++;
    expected->paired += expected->last_first != run.first;
    expected->last_first = run.first;
    pair->widest_gap = (uint32_t)max_u64(pair->widest_gap, gap_of(run));
    if (is_inside_call(run.first, run.first->id) || is_inside_call(run.first, run.second->id)) {
        pair->recursive = true;
    } else {
        add_weight(run.history, run.first, &pair->work[0], &pair->accesses[0]);
        add_weight(run.history, run.second, &pair->work[1], &pair->accesses[1]);
    }
    if (!conflicts(run, NULL))
        return;
    if (!pair->conflicts++ || run.second->end < expected->earliest_end) {
        expected->earliest_end = run.second->end;
        expected->conflict_agrees = false;
    }
    if (run.second->end == expected->earliest_end)
        expected->conflict_agrees |= conflicts(run, &found->conflict);
}

static const char *add_runs_from(const struct history *history, size_t place,
                                 const sd3_regions *regions, struct expectation *expected)
{
    const struct span *first = history->spans.items[place];
    size_t seconds = 0;
    for (size_t i = place + 1; i < history->spans.count && seconds < SD3_MAX_CALL_GAP; i++) {
        const struct span *second = history->spans.items[i];
        if (second->kind != SPAN_CALL || second->around != first->around || second->end == NEVER)
            continue;
        size_t k = 0;
        while (k < regions->pair_count &&
               (regions->pairs[k].first != first->id || regions->pairs[k].second != second->id))
            k++;
        CHECK(k < regions->pair_count);
        add_run(&expected[k], &regions->pairs[k], (struct run){history, first, second});
        seconds++;
    }
    return NULL;
}

static const char *check_pair(const struct history *history, const sd3_call_pair *found,
                              const struct expectation *expected)
{
    const sd3_call_pair *pair = &expected->pair;
    CHECK(found->runs == pair->runs && found->runs > 0);
    CHECK(found->widest_gap == pair->widest_gap);
    CHECK(found->conflicts == pair->conflicts);
    CHECK(pair->conflicts ? expected->conflict_agrees : found->conflict.kind == SD3_CONFLICT_NONE);
    CHECK(!pair->conflicts || found->verdict != SD3_PAIR_INDEPENDENT);
    CHECK(found->recursive == pair->recursive);
    for (size_t i = 0; i < 2; i++)
        CHECK(found->work[i] == pair->work[i] && found->accesses[i] == pair->accesses[i]);

    uint64_t calls = 0;
    bool unfinished = false;
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct span *span = history->spans.items[i];
        if (span->kind != SPAN_CALL || (span->id != found->first && span->id != found->second))
            continue;
        calls += span->id == found->first;
        unfinished |= span->unwound || span->end == NEVER;
    }
    CHECK(found->unfinished == unfinished);
    CHECK(found->unpaired == calls - expected->paired);
    return NULL;
}

const char *check_call_pairs(const struct history *history, const sd3_profile *profile)
{
    const sd3_regions *regions = profile->regions;
    struct expectation *expected = allocate_zeroed(regions->pair_count, sizeof *expected);
    const char *failure = NULL;
    for (size_t i = 0; i < history->spans.count && !failure; i++)
        if (history->spans.items[i]->kind == SPAN_CALL)
            failure = add_runs_from(history, i, regions, expected);
    for (size_t i = 0; i < regions->pair_count && !failure; i++)
        failure = check_pair(history, &regions->pairs[i], &expected[i]);
    free(expected);
    return failure;
}
