/* calls.c - loading calls, their contexts and their pairs. */
#include "report/load/parts.h"

#include "report/load/words.h"

sd3_ref sd3i_read_call(const struct field *record, const char *key)
{
    const sd3_regions *regions = profile_of(record)->regions;
    sd3_ref call = sd3i_read_ref(record, key, regions->call_count);
    return call ? SD3_REF(regions->calls[SD3_REF_ID(call)].id) : 0;
}

static sd3_ref need_call(const struct field *record, const char *key)
{
    return sd3i_need_field(record, key) ? sd3i_read_call(record, key) : 0;
}

static void load_context(const struct field *item, void *target, const void *unused)
{
    (void)unused;
    sd3_context *context = target;
    sd3i_check_id(item);
    context->cut = sd3i_read_boolean(item, "cut");
    if (!item->index)
        return;
    context->parent = sd3i_need_index(item, "parent", item->index);
    context->call = need_call(item, "call");
    context->recursive = sd3i_read_boolean(item, "recursive");

    const sd3_context *all = context - item->index;
    size_t length = 1;
    for (uint32_t at = context->parent; at; at = all[at].parent)
        length++;
    sd3i_demand(item, ITSELF, length <= SD3_MAX_CONTEXT_LENGTH, "has more than %u calls",
                SD3_MAX_CONTEXT_LENGTH);
}

static sd3_ref read_end(const struct field *record, const char *key, const char *call_key)
{
    sd3_ref site = sd3i_read_ref(record, key, profile_of(record)->site_count);
    return site ? site : sd3i_read_call(record, call_key);
}

static void read_conflict(const struct field *record, sd3_conflict *conflict)
{
    conflict->kind = sd3i_need_word(record, "kind", conflict_word);
    conflict->type = sd3i_read_word(record, "type", dependence_type_word);
    conflict->hazard = sd3i_read_word(record, "hazard", hazard_word);
    conflict->source = read_end(record, "source", "source_call");
    conflict->sink = read_end(record, "sink", "sink_call");
    conflict->address = sd3i_read_u64(record, "address");
    sd3i_demand(record, "kind", conflict->kind != SD3_CONFLICT_NONE, "cannot be \"none\"");
    sd3i_demand(record, "source", conflict->source || conflict->kind == SD3_CONFLICT_UNWOUND,
                "is missing");
    sd3i_demand(record, "sink", conflict->sink || conflict->kind != SD3_CONFLICT_DEPENDENCE,
                "is missing");
}

static void read_weight(const struct field *item, void *weights)
{
    ((uint64_t *)weights)[item->index] = sd3i_need_u64(item, ITSELF);
}

static void read_weights(const struct field *record, const char *key, uint64_t weights[2])
{
    if (sd3i_demand(record, key, sd3i_count_items(record, key, SIZE_MAX) == 2,
                    "must have two numbers"))
        sd3i_visit_items(record, key, read_weight, weights);
}

static void load_pair(const struct field *item, void *target, const void *unused)
{
    (void)unused;
    sd3_call_pair *pair = target;
    pair->first = SD3_REF_ID(need_call(item, "first"));
    pair->second = SD3_REF_ID(need_call(item, "second"));
    pair->verdict = sd3i_need_word(item, "verdict", pair_verdict_word);
    pair->runs = sd3i_need_u64(item, "runs");
    pair->conflicts = sd3i_read_u64(item, "conflicts");
    pair->unpaired = sd3i_read_u64(item, "unpaired");
    pair->widest_gap = sd3i_read_u32(item, "widest_gap");
    pair->recursive = sd3i_read_boolean(item, "recursive");
    pair->unfinished = sd3i_read_boolean(item, "unfinished");
    read_weights(item, "work", pair->work);
    read_weights(item, "accesses", pair->accesses);
    struct field conflict = sd3i_field(item, "conflict");
    if (pair->conflicts)
        read_conflict(&conflict, &pair->conflict);

    bool overlaps = pair->verdict == SD3_PAIR_INDEPENDENT ||
                    pair->verdict == SD3_PAIR_INDEPENDENT_WHERE_WATCHED;
    sd3i_demand(item, "runs", pair->runs && pair->runs >= pair->conflicts,
                "must be at least 1, and no less than the conflicts");
    sd3i_demand(item, "verdict", !overlaps || !pair->conflicts,
                "says that the calls are independent, but they had conflicts");
    sd3i_demand(item, ITSELF,
                !item->index || pair[-1].first < pair->first ||
                    (pair[-1].first == pair->first && pair[-1].second < pair->second),
                "is out of order: pairs go by first, then second");
}

void sd3i_load_calls(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    sd3_regions *regions =
        sd3i_has_field(root, "contexts") ? sd3i_load_allocate(root, 1, sizeof *regions) : NULL;
    if (!regions)
        return;
    profile->regions = regions;
    regions->calls = sd3i_load_site_list(root, "calls", profile->site_count + profile->object_count,
                                         &regions->call_count);
    LOAD_ITEMS(root, "contexts", regions->contexts, regions->context_count, load_context, NULL);
    sd3i_demand(root, "contexts", regions->context_count > 0, "lacks the one with no call");
    LOAD_ITEMS(root, "call_pairs", regions->pairs, regions->pair_count, load_pair, NULL);
}
