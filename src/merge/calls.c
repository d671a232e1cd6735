/* calls.c - the parts' calls, and their pairs. */
#include "merge/merger.h"

static sd3_ref merged_end(const struct part *part, sd3_ref end)
{
    return end && sd3_find_site(part->profile, SD3_REF_ID(end))
               ? SD3_REF(merged_site(part, SD3_REF_ID(end)))
               : merged_call(part, end);
}

static const sd3_call_evidence *facts_of(const sd3_profile *profile, uint32_t call)
{
    return &profile->evidence->calls[sd3_find_call(profile, call) - profile->regions->calls];
}

static bool merge_evidence(struct merger *merger)
{
    sd3_regions *regions = (sd3_regions *)merger->profile->regions;
    regions->calls = merger->calls;
    regions->call_count = merger->call_count;
    merger->evidence->calls = NEW_ITEMS(merger, sd3_call_evidence, merger->call_count);
    if (!merger->evidence->calls)
        return false;
    FOR_EACH_TALLIED (part, merger) {
        for (size_t i = 0; i < part->profile->regions->call_count; i++) {
            sd3_call_evidence *sum =
                (sd3_call_evidence *)facts_of(merger->profile, part->ids[CALLS][i]);
            add_up(&sum->made, part->profile->evidence->calls[i].made);
            sum->unfinished |= part->profile->evidence->calls[i].unfinished;
        }
    }
    return true;
}

/* It keeps the first conflict that orders the calls, or else the first that hides what they did. */
static sd3_call_pair merge_pair(const struct merger *merger, struct group group)
{
    sd3_call_pair pair = {(uint32_t)group.first->major, (uint32_t)group.first->minor};
    const sd3_call_evidence *first = facts_of(merger->profile, pair.first);
    uint64_t followed = 0;
    bool is_ordered = false;
    FOR_EACH_PIECE (piece, group) {
        const sd3_call_pair *from = piece->item;
        if (from->conflicts && !is_ordered &&
            (!pair.conflicts || from->verdict == SD3_PAIR_CONFLICTING)) {
            pair.conflict = from->conflict;
            pair.conflict.source = merged_end(piece->part, from->conflict.source);
            pair.conflict.sink = merged_end(piece->part, from->conflict.sink);
            is_ordered = from->verdict == SD3_PAIR_CONFLICTING;
        }
        add_up(&pair.runs, from->runs);
        add_up(&pair.conflicts, from->conflicts);
        for (size_t k = 0; k < COUNT_OF(pair.work); k++) {
            add_up(&pair.work[k], from->work[k]);
            add_up(&pair.accesses[k], from->accesses[k]);
        }
        uint64_t made = facts_of(piece->part->profile, from->first)->made;
        add_up(&followed, made - min_u64(made, from->unpaired));
        pair.widest_gap = (uint32_t)max_u64(pair.widest_gap, from->widest_gap);
        pair.recursive |= from->recursive;
        pair.unfinished |= from->unfinished;
    }
    pair.unpaired = first->made - min_u64(first->made, followed);
    pair.unfinished |= first->unfinished || facts_of(merger->profile, pair.second)->unfinished;
    return pair;
}

bool sd3i_merge_calls(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_TALLIED (part, merger) {
        for (size_t i = 0; i < part->profile->regions->pair_count; i++) {
            const sd3_call_pair *pair = &part->profile->regions->pairs[i];
            if (!ARRAY_PUSH(merger->pieces,
                            (struct piece){SD3_REF_ID(merged_call(part, SD3_REF(pair->first))),
                                           SD3_REF_ID(merged_call(part, SD3_REF(pair->second))),
                                           part, pair}))
                return false;
        }
    }
    sd3_regions *regions = (sd3_regions *)merger->profile->regions;
    sd3_call_pair *pairs = NEW_ITEMS(merger, sd3_call_pair, sd3i_sort_pieces(&merger->pieces));
    if (!pairs || !merge_evidence(merger))
        return false;
    FOR_EACH_GROUP (group, &merger->pieces) {
        pairs[regions->pair_count++] = merge_pair(merger, group);
    }
    regions->pairs = pairs;
    return true;
}
