/* publish_dependences.c - crossings become witnesses, passages and vectors. */
#include "regions/publisher.h"

#include <stdlib.h>

/* A crossing with its place in the profile. */
struct entry {
    const struct crossing *crossing;
    sd3_dependence *dependence;
    sd3_loop_context *context;
};

static void list_entries(struct publisher *publisher)
{
    const struct ledger *crossings = &publisher->findings->crossings;
    for (size_t i = 0; i < crossings->count; i++) {
        const struct crossing *crossing = ledger_row(crossings, i);
        const struct crossing_key *key = &crossing->key;
        const sd3_dependence *dependence =
            sd3_find_carried(publisher->profile, loop_of_place(publisher, key->place)->id,
                             key->type, key->source, key->sink);
        if (dependence)
            publisher->entries[publisher->entry_count++] = (struct entry){
                crossing, (sd3_dependence *)dependence, publisher->by_place[key->place]};
    }
}

static void sort_entries(struct publisher *publisher, int (*compare)(const void *, const void *))
{
    qsort(publisher->entries, publisher->entry_count, sizeof(struct entry), compare);
}

static int compare_witnesses(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    ORDER_BY(x->dependence, y->dependence);
    ORDER_BY(x->crossing->witness.thread, y->crossing->witness.thread);
    return compare_u64(x->crossing->order, y->crossing->order);
}

static int compare_in_context(const void *a, const void *b)
{
    ORDER_BY(((const struct entry *)a)->context, ((const struct entry *)b)->context);
    return compare_witnesses(a, b);
}

static sd3_witness witness_of(const struct publisher *publisher, const struct entry *entry)
{
    sd3_witness witness = entry->crossing->witness;
    witness.source.context = publisher->context_numbers[witness.source.context];
    witness.sink.context = publisher->context_numbers[witness.sink.context];
    return witness;
}

static bool add_witnesses(struct publisher *publisher)
{
    size_t count = publisher->entry_count;
    sd3_dependence_detail *details = NEW_ARRAY(publisher, sd3_dependence_detail, count);
    const sd3_dependence **carried = NEW_ARRAY(publisher, const sd3_dependence *, count);
    sd3_witness *witnesses = NEW_ARRAY(publisher, sd3_witness, count);
    if (!details || !carried || !witnesses)
        return false;
    sort_entries(publisher, compare_witnesses);
    for (struct entry *entry = publisher->entries; entry < publisher->entries + count; entry++) {
        if (entry->dependence->detail)
            continue;
        details->witness = witness_of(publisher, entry);
        entry->dependence->detail = details++;
    }
    sort_entries(publisher, compare_in_context);
    for (struct entry *entry = publisher->entries; entry < publisher->entries + count; entry++) {
        sd3_loop_context *context = entry->context;
        if (context->carried_count && carried[-1] == entry->dependence)
            continue;
        if (context->carried_count++ == 0) {
            context->carried = carried;
            context->witnesses = witnesses;
        }
        *carried++ = entry->dependence;
        *witnesses++ = witness_of(publisher, entry);
    }
    return true;
}

static int compare_passages(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    ORDER_BY(x->dependence, y->dependence);
    ORDER_BY(x->crossing->key.passage.source_call, y->crossing->key.passage.source_call);
    return compare_u64(x->crossing->key.passage.sink_call, y->crossing->key.passage.sink_call);
}

static bool add_passages(struct publisher *publisher)
{
    sd3_passage *passages = NEW_ARRAY(publisher, sd3_passage, publisher->entry_count);
    sort_entries(publisher, compare_passages);
    for (size_t i = 0; passages && i < publisher->entry_count; i++) {
        const struct entry *entry = &publisher->entries[i];
        sd3_passage passage = entry->crossing->key.passage;
        if ((!passage.source_call && !passage.sink_call) ||
            (i > 0 && compare_passages(entry - 1, entry) == 0))
            continue;
        sd3_dependence_detail *detail = (sd3_dependence_detail *)entry->dependence->detail;
        if (detail->passage_count++ == 0)
            detail->passages = passages;
        *passages++ = passage;
    }
    return passages;
}

static uint32_t directions_at(const struct crossing_key *key, size_t k)
{
    return key->directions >> k * DIRECTION_BITS & ((1u << DIRECTION_BITS) - 1);
}

static int compare_vectors(const void *a, const void *b)
{
    ORDER_BY(((const struct entry *)a)->dependence, ((const struct entry *)b)->dependence);
    const struct crossing_key *x = &((const struct entry *)a)->crossing->key,
                              *y = &((const struct entry *)b)->crossing->key;
    for (size_t k = 1; k < x->depth && k < y->depth; k++)
        ORDER_BY(x->inner[k - 1], y->inner[k - 1]);
    ORDER_BY(x->depth, y->depth);
    for (size_t k = 1; k < x->depth; k++)
        ORDER_BY(directions_at(x, k), directions_at(y, k));
    return 0;
}

static bool add_vectors(struct publisher *publisher)
{
    size_t most = 0;
    for (size_t i = 0; i < publisher->entry_count; i++)
        most += publisher->entries[i].crossing->key.depth;
    sd3_vector *vectors = NEW_ARRAY(publisher, sd3_vector, publisher->entry_count);
    sd3_component *components = NEW_ARRAY(publisher, sd3_component, most);
    if (!vectors || !components)
        return false;
    sort_entries(publisher, compare_vectors);
    const struct entry *end = publisher->entries + publisher->entry_count;
    for (const struct entry *first = publisher->entries, *next; first < end; first = next) {
        struct crossing all = *first->crossing;
        for (next = first + 1; next < end && compare_vectors(first, next) == 0; next++)
            for (size_t k = 0; k < all.key.depth; k++)
                widen(&all.distances[k], next->crossing->distances[k]);

        sd3_dependence_detail *detail = (sd3_dependence_detail *)first->dependence->detail;
        if (detail->vector_count++ == 0)
            detail->vectors = vectors;
        *vectors++ = (sd3_vector){components, all.key.depth};
        for (size_t k = 0; k < all.key.depth; k++)
            *components++ = (sd3_component){k ? all.key.inner[k - 1] : first->dependence->loop,
                                            directions_at(&all.key, k), all.distances[k].least,
                                            all.distances[k].greatest};
    }
    return true;
}

bool sd3i_publish_dependences(struct publisher *publisher)
{
    publisher->entries = calloc(publisher->findings->crossings.count + 1, sizeof(struct entry));
    if (!publisher->entries)
        return false;
    list_entries(publisher);
    bool done = add_witnesses(publisher) && add_passages(publisher) && add_vectors(publisher);
    free(publisher->entries);
    return done;
}
