#include "regions/pairs.h"

#include "resources/account.h"

void sd3i_pairs_destroy(struct pairs *pairs)
{
    sd3i_free(pairs->siblings.items);
    sd3i_free(pairs->open_levels.items);
    sd3i_free(pairs->returns.items);
}

bool sd3i_pairs_opened(struct pairs *pairs, struct lineage *lineage)
{
    struct frame *frame = top_frame(lineage);
    frame->first_sibling = pairs->siblings.count;
    if (frame->loop)
        return true;
    uint32_t site = lineage->nodes.items[frame->node].id;
    if (!ARRAY_RESERVE(pairs->open_levels, (size_t)site + 1))
        return false;
    frame->work = pairs->work;
    frame->accesses = pairs->accesses;
    frame->hazards = pairs->hazards;
    frame->same_site = pairs->open_levels.items[site];
    pairs->open_levels.items[site] = (uint32_t)lineage->stack.count - 1;
    return true;
}

void sd3i_pairs_forget(struct pairs *pairs, struct lineage *lineage)
{
    while (pairs->siblings.count > top_frame(lineage)->first_sibling)
        release_node(lineage, pairs->siblings.items[--pairs->siblings.count].node);
}

void sd3i_pairs_hazard(struct pairs *pairs, sd3_hazard_kind kind, uint32_t site)
{
    if (kind == SD3_HAZARD_EARLY_EXIT)
        return;
    bool ordered = kind == SD3_HAZARD_ORDERED_IO || kind == SD3_HAZARD_HIDDEN_STATE;
    *(ordered ? &pairs->ordered : &pairs->opaque) = (struct timed_conflict){
        ++pairs->hazards, {SD3_CONFLICT_HAZARD, .hazard = kind, .source = SD3_REF(site)}};
}

void sd3i_pairs_gap(struct pairs *pairs)
{
    pairs->opaque = (struct timed_conflict){++pairs->hazards, {SD3_CONFLICT_UNWOUND}};
}

/* Between a call and all that has happened since. */
static sd3_conflict conflict_of(const struct pairs *pairs, const struct sibling *first)
{
    if (first->conflict.kind)
        return first->conflict;
    if (pairs->opaque.time > first->hazards_at_call)
        return pairs->opaque.conflict;
    if (!first->ordered.kind || pairs->ordered.time <= first->hazards_at_return)
        return (sd3_conflict){0};
    sd3_conflict both = first->ordered;
    both.sink = pairs->ordered.conflict.source;
    return both;
}

static bool count_run(const struct pairs *pairs, const struct sibling *first,
                      const struct sibling *second, struct findings *findings, uint32_t thread)
{
    uint32_t key[] = {first->site, second->site};
    struct pair *pair = ledger_at(&findings->pairs, key, sizeof key);
    if (!pair)
        return false;
    sd3_call_pair *totals = &pair->totals;
    totals->runs++;
    totals->widest_gap = (uint32_t)max_u64(totals->widest_gap,
                                           min_u64(second->ordinal - first->ordinal, UINT32_MAX));
    const struct sibling *next = first + 1;
    while (next->site != second->site)
        next++;
    pair->followed += next == second;
    sd3_conflict conflict = conflict_of(pairs, first);
    if (conflict.kind && (totals->conflicts++ == 0 || thread < pair->thread)) {
        totals->conflict = conflict;
        pair->thread = thread;
    }
    if (open_call_level(pairs, first->site) || open_call_level(pairs, second->site)) {
        totals->recursive = true;
        return true;
    }
    totals->work[0] = saturating_sum(totals->work[0], first->work);
    totals->work[1] = saturating_sum(totals->work[1], second->work);
    totals->accesses[0] += first->accesses;
    totals->accesses[1] += second->accesses;
    return true;
}

bool sd3i_pairs_close_call(struct pairs *pairs, struct lineage *lineage, bool unwound,
                           struct findings *findings, uint32_t thread)
{
    sd3i_pairs_forget(pairs, lineage);
    const struct frame *frame = top_frame(lineage);
    uint32_t site = lineage->nodes.items[frame->node].id;
    if (!ARRAY_RESERVE(pairs->siblings, pairs->siblings.count + 1) ||
        !ARRAY_RESERVE(pairs->returns, (size_t)frame->calls + 1))
        return false;
    findings->calls.items[site].returned += !unwound;
    struct sibling *last = &pairs->siblings.items[pairs->siblings.count++];
    *last = (struct sibling){frame->node,
                             site,
                             pairs->returns.items[frame->calls]++,
                             pairs->work - frame->work,
                             pairs->accesses - frame->accesses,
                             frame->hazards,
                             pairs->hazards};
    if (pairs->ordered.time > frame->hazards)
        last->ordered = pairs->ordered.conflict;
    pairs->open_levels.items[last->site] = frame->same_site;
    retain_node(lineage, last->node);
    sd3i_lineage_close(lineage);

    struct sibling *oldest = &pairs->siblings.items[top_frame(lineage)->first_sibling];
    for (struct sibling *first = oldest; first <= last; first++) {
        if (unwound && !first->conflict.kind)
            first->conflict.kind = SD3_CONFLICT_UNWOUND;
        if (first < last && !count_run(pairs, first, last, findings, thread))
            return false;
    }
    if (last - oldest == SD3_MAX_CALL_GAP) {
        release_node(lineage, oldest->node);
        memmove(oldest, oldest + 1, SD3_MAX_CALL_GAP * sizeof *oldest);
        pairs->siblings.count--;
    }
    return true;
}
