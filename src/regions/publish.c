/* publish.c - findings become part of a profile, in an order that the ids decide. */
#include "regions/publisher.h"

#include <stdlib.h>

static int compare_siblings(const void *a, const void *b, void *contexts)
{
    const sd3_context *x = (sd3_context *)contexts + *(const uint32_t *)a,
                      *y = (sd3_context *)contexts + *(const uint32_t *)b;
    return compare_u64(x->call, y->call);
}

/* Numbers the contexts as a walk would, whatever the order in which threads met them. Each was met
   after its parent. */
static bool add_contexts(struct publisher *publisher)
{
    const sd3_context *met = publisher->findings->contexts.items;
    uint32_t count = (uint32_t)publisher->findings->contexts.count;
    uint32_t *numbers = publisher->context_numbers;
    sd3_context *contexts = NEW_ARRAY(publisher, sd3_context, count);
    uint32_t *by_call = calloc(count, 2 * sizeof *by_call), *below = by_call + count;
    if (!contexts || !by_call) {
        free(by_call);
        return false;
    }
    for (uint32_t i = count; i-- > 1;) {
        by_call[i] = i;
        below[met[i].parent] += below[i] + 1;
    }
    qsort_r(by_call + 1, count - 1, sizeof *by_call, compare_siblings, (void *)met);

    /* First each context's distance from its parent, then its number. */
    uint32_t *taken = calloc(count, sizeof *taken);
    for (uint32_t i = 1; taken && i < count; i++) {
        uint32_t context = by_call[i];
        numbers[context] = taken[met[context].parent] + 1;
        taken[met[context].parent] += below[context] + 1;
    }
    for (uint32_t i = 0; taken && i < count; i++) {
        numbers[i] += numbers[met[i].parent];
        contexts[numbers[i]] = met[i];
        contexts[numbers[i]].parent = numbers[met[i].parent];
    }
    publisher->regions->contexts = contexts;
    publisher->regions->context_count = count;
    bool done = taken;
    free(taken);
    free(by_call);
    return done;
}

static int compare_places(const void *a, const void *b, void *context)
{
    const struct publisher *publisher = context;
    const struct place *x = *(struct place *const *)a, *y = *(struct place *const *)b;
    ORDER_BY(x->key.loop, y->key.loop);
    return compare_u64(publisher->context_numbers[x->key.context],
                       publisher->context_numbers[y->key.context]);
}

static bool add_loop_details(struct publisher *publisher)
{
    const struct findings *findings = publisher->findings;
    const struct place *places = findings->places.rows;
    size_t count = findings->places.count;
    sd3_loop_detail *details =
        NEW_ARRAY(publisher, sd3_loop_detail, publisher->profile->loop_count);
    sd3_loop_context *contexts = NEW_ARRAY(publisher, sd3_loop_context, count);
    const struct place **sorted = (const struct place **)calloc(count + 1, sizeof(void *));
    bool done = details && contexts && sorted;
    for (size_t i = 0; done && i < count; i++)
        sorted[i] = &places[i];
    if (done)
        qsort_r((void *)sorted, count, sizeof(void *), compare_places, publisher);

    for (size_t i = 0, at = 0; done && i < publisher->profile->loop_count; i++) {
        sd3_loop *loop = (sd3_loop *)&publisher->profile->loops[i];
        if (loop->id < findings->loops.capacity)
            details[i] = findings->loops.items[loop->id].detail;
        details[i].step += details[i].step == 0;
        details[i].contexts = &contexts[at];
        for (; at < count && sorted[at]->key.loop == loop->id; at++, details[i].context_count++) {
            const struct place *place = sorted[at];
            contexts[at] =
                (sd3_loop_context){publisher->context_numbers[place->key.context],
                                   place->invocations, place->iterations, place->most_iterations};
            publisher->by_place[place - places] = &contexts[at];
        }
        loop->detail = &details[i];
    }
    free((void *)sorted);
    return done;
}

struct placed_hazard {
    sd3_loop_context *context;
    const sd3_hazard *hazard;
};

static int compare_hazards(const void *a, const void *b)
{
    const sd3_hazard *x = a, *y = b;
    ORDER_BY(x->kind, y->kind);
    return compare_u64(x->site, y->site);
}

static int compare_placed_hazards(const void *a, const void *b)
{
    const struct placed_hazard *x = a, *y = b;
    ORDER_BY(x->context, y->context);
    ORDER_BY(x->hazard, y->hazard);
    return 0;
}

static bool add_hazards(struct publisher *publisher)
{
    const struct ledger *ledger = &publisher->findings->hazards;
    struct placed_hazard *placed = calloc(ledger->count + 1, sizeof *placed), *end = placed;
    const sd3_hazard **hazards = NEW_ARRAY(publisher, const sd3_hazard *, ledger->count);
    bool done = placed && hazards;
    for (size_t i = 0; done && i < ledger->count; i++) {
        const struct place_hazard *row = ledger_row(ledger, i);
        const sd3_loop *loop = loop_of_place(publisher, row->place);
        sd3_hazard key = hazard_of_key(row->hazard);
        *end = (struct placed_hazard){
            publisher->by_place[row->place],
            bsearch(&key, loop->hazards, loop->hazard_count, sizeof key, compare_hazards)};
        end += end->hazard != NULL;
    }
    if (done)
        qsort(placed, (size_t)(end - placed), sizeof *placed, compare_placed_hazards);
    for (const struct placed_hazard *next = placed; next < end; next++) {
        if (next->context->hazard_count++ == 0)
            next->context->hazards = hazards;
        *hazards++ = next->hazard;
    }
    free(placed);
    return done;
}

static int compare_pairs(const void *a, const void *b)
{
    const sd3_call_pair *x = a, *y = b;
    ORDER_BY(x->first, y->first);
    return compare_u64(x->second, y->second);
}

static bool add_pairs(struct publisher *publisher)
{
    const struct ledger *ledger = &publisher->findings->pairs;
    sd3_call_pair *pairs = NEW_ARRAY(publisher, sd3_call_pair, ledger->count);
    if (!pairs)
        return false;
    for (size_t i = 0; i < ledger->count; i++) {
        const struct pair *pair = ledger_row(ledger, i);
        pairs[i] = pair->totals;
        const struct call_counts *first = &publisher->findings->calls.items[pairs[i].first];
        const struct call_counts *second = &publisher->findings->calls.items[pairs[i].second];
        pairs[i].unpaired = first->made - pair->followed;
        pairs[i].unfinished = first->returned < first->made || second->returned < second->made;
    }
    qsort(pairs, ledger->count, sizeof *pairs, compare_pairs);
    publisher->regions->pairs = pairs;
    publisher->regions->pair_count = ledger->count;
    return true;
}

static bool add_calls(struct publisher *publisher, struct draft *draft)
{
    sd3_regions *regions = publisher->regions;
    const struct ledger *edges = &publisher->findings->edges;
    uint32_t *ids = calloc(edges->count + 2 * regions->pair_count + 1, sizeof *ids);
    if (!ids)
        return false;
    size_t count = 0, distinct = 0;
    for (; count < edges->count; count++)
        ids[count] = ((const struct edge *)ledger_row(edges, count))->key.site;
    for (size_t i = 0; i < regions->pair_count; i++) {
        sd3_ref ends[] = {regions->pairs[i].conflict.source, regions->pairs[i].conflict.sink};
        for (size_t k = 0; k < COUNT_OF(ends); k++)
            if (ends[k] && !sd3_find_site(publisher->profile, SD3_REF_ID(ends[k])))
                ids[count++] = SD3_REF_ID(ends[k]);
    }
    qsort(ids, count, sizeof *ids, sd3i_compare_ids);
    for (size_t i = 0; i < count; i++)
        if (!distinct || ids[i] != ids[distinct - 1])
            ids[distinct++] = ids[i];

    sd3_site *calls = NEW_ARRAY(publisher, sd3_site, distinct);
    sd3_call_evidence *facts = NEW_ARRAY(publisher, sd3_call_evidence, distinct);
    bool done = calls && facts;
    for (size_t i = 0; done && i < distinct; i++) {
        done = sd3i_profile_describe_site(draft, ids[i], &calls[i]);
        if (ids[i] < publisher->findings->calls.capacity) {
            struct call_counts counts = publisher->findings->calls.items[ids[i]];
            facts[i] = (sd3_call_evidence){counts.made, counts.returned < counts.made};
        }
    }
    regions->calls = calls;
    regions->call_count = distinct;
    draft->calls = facts;
    free(ids);
    return done;
}

bool sd3i_add_loop_regions(sd3_profile *profile, const struct findings *findings)
{
    struct publisher publisher = {
        findings, profile, sd3_profile_allocate(profile, 1, sizeof(sd3_regions)),
        calloc(findings->contexts.count, sizeof(uint32_t)),
        (sd3_loop_context **)calloc(findings->places.count + 1, sizeof(void *))};
    profile->regions = publisher.regions;
    bool done = publisher.regions && publisher.context_numbers && publisher.by_place &&
                add_contexts(&publisher) && add_loop_details(&publisher) &&
                add_hazards(&publisher) && sd3i_publish_dependences(&publisher);
    free(publisher.context_numbers);
    free((void *)publisher.by_place);
    return done;
}

bool sd3i_add_regions(struct draft *draft, const struct findings *findings)
{
    if (!sd3i_add_loop_regions(draft->profile, findings))
        return false;
    struct publisher publisher = {findings, draft->profile, (sd3_regions *)draft->profile->regions};
    return add_pairs(&publisher) && add_calls(&publisher, draft);
}
