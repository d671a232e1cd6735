#include "regions/vectors.h"

enum {
    ALL_DIRECTIONS = SD3_DIRECTION_LATER | SD3_DIRECTION_SAME | SD3_DIRECTION_EARLIER
};

static int64_t saturating_difference(int64_t a, int64_t b)
{
    int64_t difference;
    if (!__builtin_sub_overflow(a, b, &difference))
        return difference;
    return a < b ? INT64_MIN : INT64_MAX;
}

static uint32_t directions_of(struct bounds distance, uint32_t source_loop, uint32_t sink_loop)
{
    if (source_loop != sink_loop)
        return ALL_DIRECTIONS;
    bool downward = sink_loop & 1, above = distance.greatest > 0, below = distance.least < 0;
    return ((downward ? below : above) ? SD3_DIRECTION_LATER : 0u) |
           ((downward ? above : below) ? SD3_DIRECTION_EARLIER : 0u) |
           (distance.least <= 0 && distance.greatest >= 0 ? SD3_DIRECTION_SAME : 0u);
}

static sd3_witness witness_of(const struct lineage *lineage, const struct trail *trail,
                              struct mark source, const struct sink *sink)
{
    const struct node *nodes = lineage->nodes.items;
    return (sd3_witness){
        sink->address,
        sink->thread,
        {indices_of(trail, &(struct reader){source}, 0).least, nodes[source.node].context},
        {(int64_t)lineage->stack.items[trail->level].index,
         nodes[top_frame(lineage)->node].context}};
}

bool sd3i_note_crossing(struct findings *findings, const struct lineage *lineage,
                        const struct trail *trail, const struct reader *source,
                        sd3_dependence_type type, struct sink *sink, struct shortcut *shortcut)
{
    const struct frame *frames = &lineage->stack.items[trail->level];
    struct crossing_key key = {
        frames->place, mark_site(source->mark), sink->site, (uint16_t)type,
        .passage = {trail->call, frames->calls < lineage->calls.count
                                     ? SD3_REF(lineage->calls.items[frames->calls])
                                     : 0}};
    struct bounds distances[SD3_MAX_NEST_DEPTH];
    uint32_t depth = 0, most = (uint32_t)min_u64(trail->depth, lineage->stack.count - trail->level);
    for (; depth == 0 || (depth < most && trail->loops[depth] >> 1 == frames[depth].loop >> 1);
         depth++) {
        struct bounds indices = indices_of(trail, source, depth);
        int64_t index = (int64_t)frames[depth].index;
        distances[depth] = (struct bounds){saturating_difference(index, indices.greatest),
                                           saturating_difference(index, indices.least)};
        if (depth == 0) {
            key.directions = SD3_DIRECTION_LATER;
            continue;
        }
        key.inner[depth - 1] = loop_of_code(frames[depth].loop);
        key.directions |= directions_of(distances[depth], trail->loops[depth], frames[depth].loop)
                          << depth * DIRECTION_BITS;
    }
    key.depth = (uint16_t)depth;

    struct crossing *crossing = ledger_at(&findings->crossings, &key, sizeof key);
    if (!crossing)
        return false;
    if (UNLIKELY(!crossing->order))
        memcpy(crossing->distances, distances, depth * sizeof *distances);
    if (UNLIKELY(!crossing->order || sink->thread < crossing->witness.thread)) {
        crossing->order = ++sink->witnesses;
        crossing->witness = witness_of(lineage, trail, source->mark, sink);
    }
    for (uint32_t k = 0; k < depth; k++)
        widen(&crossing->distances[k], distances[k]);
    *shortcut =
        (struct shortcut){shortcut->sites,
                          source->box ? 0 : trail->edition,
                          top_frame(lineage)->serial,
                          (uint32_t)(crossing - (struct crossing *)findings->crossings.rows),
                          depth - 1,
                          sign_of(distances[depth - 1].least)};
    return true;
}
