/* loops.c - the merged loops' counts, runs, hazards and footprints. */
#include "advice/verdict.h"
#include "merge/hearsay.h"
#include "merge/merger.h"

/* A pragma or a reordering must suit every build. */
static void weaken_facts(sd3_loop_info *info, const sd3_loop_info *from)
{
    info->form = info->form == from->form ? info->form : SD3_FORM_OTHER;
    info->flags = (info->flags & from->flags) |
                  ((info->flags | from->flags) & (SD3_LOOP_DOUBTS | SD3_LOOP_READ));
    info->fixed_levels = (uint32_t)min_u64(info->fixed_levels, from->fixed_levels);
    info->affine_levels = (uint32_t)min_u64(info->affine_levels, from->affine_levels);
}

static void add_counts(sd3_loop *loop, const sd3_loop *from)
{
    add_up(&loop->invocations, from->invocations);
    add_up(&loop->empty_invocations, from->empty_invocations);
    add_up(&loop->iterations, from->iterations);
    add_up(&loop->work, from->work);
    add_up(&loop->accesses, from->accesses);
    loop->fewest_iterations = min_u64(loop->fewest_iterations, from->fewest_iterations);
    loop->most_iterations = max_u64(loop->most_iterations, from->most_iterations);
    loop->threads = (uint32_t)max_u64(loop->threads, from->threads);
    loop->coverage = (sd3_coverage)max_u64(loop->coverage, from->coverage);
}

/* Only a run that was too short to tell may be outvoted. */
static sd3_verdict best_allowed_by(const struct merger *merger, const struct part *part,
                                   const sd3_loop *loop, const sd3_loop_evidence *evidence)
{
    if (evidence && (!merger->adds_runs || part->profile->input_count))
        return evidence->at_best;
    if (loop->verdict != SD3_UNKNOWN || !loop->too_short)
        return loop->verdict;
    return evidence ? evidence->at_best : SD3_PARALLEL;
}

static void add_part(struct merger *merger, const struct part *part, const sd3_loop *from,
                     sd3_loop *loop)
{
    sd3_loop_evidence *evidence = evidence_to_fill(merger, loop->id);
    const sd3_loop_evidence *kept = evidence_in(part, from);
    add_counts(loop, from);
    weaken_facts(&loop->info, &from->info);
    evidence->at_best = worse(evidence->at_best, best_allowed_by(merger, part, from, kept));
    evidence->hearsay |= !kept || kept->hearsay;

    sd3_ref parent = merged_loop_ref(part, from->info.parent);
    if (parent && loop->info.parent && parent != loop->info.parent)
        evidence->peers = SD3_DISPUTED_PEERS;
    if (parent && !loop->info.parent)
        evidence->around = loop->info.parent = parent;
    if (kept && !evidence->around)
        evidence->around = merged_loop_ref(part, kept->around);
}

static bool add_runs(struct merger *merger, struct group parts, sd3_loop *loop)
{
    size_t count = 0;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *from = piece->item;
        count += piece->part->profile->input_count ? from->run_count : merger->adds_runs;
    }
    sd3_loop_run *runs = count ? NEW_ITEMS(merger, sd3_loop_run, count) : NULL;
    if (!runs)
        return count == 0;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *from = piece->item;
        if (!piece->part->profile->input_count) {
            runs[loop->run_count++] =
                (sd3_loop_run){piece->part->first_input, from->verdict, from->invocations,
                               from->iterations, from->dependence_count};
            continue;
        }
        for (size_t i = 0; i < from->run_count; i++) {
            runs[loop->run_count] = from->runs[i];
            runs[loop->run_count++].input += piece->part->first_input;
        }
    }
    loop->runs = runs;
    return true;
}

/* `with_gaps` parts have gaps, in which a loop that they lack may have run. */
static bool merge_loop(struct merger *merger, struct group parts, size_t with_gaps)
{
    sd3_loop *loop = loop_to_fill(merger, (uint32_t)parts.first->major);
    const sd3_loop *first = parts.first->item;
    loop->info.form = first->info.form;
    loop->info.flags = first->info.flags;
    loop->info.fixed_levels = loop->info.affine_levels = UINT32_MAX;
    loop->fewest_iterations = UINT64_MAX;
    FOR_EACH_PIECE (piece, parts) {
        add_part(merger, piece->part, piece->item, loop);
        with_gaps -= piece->part->profile->has_gaps;
    }
    if (with_gaps && loop->coverage == SD3_WATCHED)
        loop->coverage = SD3_WATCHED_SOMETIMES;
    sd3_loop_evidence *evidence = evidence_to_fill(merger, loop->id);
    if (evidence->peers == SD3_DISPUTED_PEERS || sd3i_dispute_bare_clauses(parts))
        evidence->at_best = worse(evidence->at_best, SD3_UNKNOWN);
    merger->keeps_nests &= evidence->peers != SD3_DISPUTED_PEERS;
    return add_runs(merger, parts, loop);
}

static bool merge_counts(struct merger *merger)
{
    size_t with_gaps = 0;
    FOR_EACH_TALLIED (part, merger) {
        with_gaps += part->profile->has_gaps;
        for (size_t i = 0; i < part->profile->loop_count; i++)
            if (!ARRAY_PUSH(merger->loop_parts,
                            (struct piece){part->ids[LOOPS][i], 0, part, &part->profile->loops[i]}))
                return false;
    }
    sd3i_sort_pieces(&merger->loop_parts);
    FOR_EACH_GROUP (parts, &merger->loop_parts) {
        if (!merge_loop(merger, parts, with_gaps))
            return false;
    }
    return true;
}

/* Without evidence, the tree says which loops ran inside which. */
static bool list_parents(struct merger *merger, const struct part *part)
{
    const sd3_profile *profile = part->profile;
    bool done = true;
    for (size_t i = 0; profile->evidence && i < profile->loop_count; i++) {
        const sd3_loop_evidence *kept = &profile->evidence->loops[i];
        for (size_t k = 0; k < kept->parent_count; k++)
            done &= ARRAY_PUSH(merger->pieces, (struct piece){part->ids[LOOPS][i],
                                                              merged_loop(part, kept->parents[k])});
    }
    for (size_t i = 1; !profile->evidence && profile->tree && i < profile->tree->node_count; i++) {
        const sd3_loop_node *nodes = profile->tree->nodes;
        if (nodes[i].parent)
            done &= ARRAY_PUSH(merger->pieces,
                               (struct piece){merged_loop(part, nodes[i].loop),
                                              merged_loop(part, nodes[nodes[i].parent].loop)});
    }
    return done;
}

static bool merge_parents(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_TALLIED (part, merger) {
        if (!list_parents(merger, part))
            return false;
    }
    uint32_t *next = NEW_ITEMS(merger, uint32_t, sd3i_sort_pieces(&merger->pieces));
    if (!next)
        return false;
    FOR_EACH_GROUP (group, &merger->pieces) {
        sd3_loop_evidence *evidence = evidence_to_fill(merger, (uint32_t)group.first->major);
        if (evidence->parent_count++ == 0)
            evidence->parents = next;
        *next++ = (uint32_t)group.first->minor;
    }
    return true;
}

/* Each shard finds the late frees of its own addresses. */
static bool merge_hazards(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_PART (part, merger) {
        for (size_t i = 0; i < part->profile->loop_count; i++) {
            const sd3_loop *loop = &part->profile->loops[i];
            for (size_t k = 0; k < loop->hazard_count; k++) {
                const sd3_hazard *hazard = &loop->hazards[k];
                uint64_t key = pair_of(hazard->kind, merged_site(part, hazard->site));
                if (!ARRAY_PUSH(merger->pieces,
                                (struct piece){part->ids[LOOPS][i], key, part, hazard}))
                    return false;
            }
        }
    }
    sd3_hazard *next = NEW_ITEMS(merger, sd3_hazard, sd3i_sort_pieces(&merger->pieces));
    if (!next)
        return false;
    for (size_t i = 0; i < merger->profile->loop_count; i++)
        ((sd3_loop *)merger->profile->loops)[i].hazards = next;
    FOR_EACH_GROUP (group, &merger->pieces) {
        sd3_loop *loop = loop_to_fill(merger, (uint32_t)group.first->major);
        const sd3_hazard *first = group.first->item;
        if (loop->hazard_count++ == 0)
            loop->hazards = next;
        *next++ = (sd3_hazard){first->kind, (uint32_t)group.first->minor,
                               .input = merged_input(merger, group.first->part, first->input)};
    }
    return true;
}

static bool list_footprints(struct merger *merger, const struct part *part, const sd3_loop *loop,
                            uint32_t id)
{
    for (size_t i = 0; i < loop->footprint_count; i++) {
        const sd3_footprint *footprint = &loop->footprints[i];
        sd3_ref object = merged_object(part, footprint->object);
        const char *name = sd3_find_site(part->profile, footprint->site)->info.variable;
        if (!ARRAY_PUSH(merger->pieces, (struct piece){pair_of(id, SD3_REF_ID(object)), 0, part,
                                                       footprint, name && !object ? name : ""}))
            return false;
    }
    return true;
}

static bool merge_footprints(struct merger *merger)
{
    merger->pieces.count = 0;
    for (size_t i = 0; i < merger->loop_parts.count; i++) {
        const struct piece *piece = &merger->loop_parts.items[i];
        if (!list_footprints(merger, piece->part, piece->item, (uint32_t)piece->major))
            return false;
    }
    sd3_footprint *next = NEW_ITEMS(merger, sd3_footprint, sd3i_sort_pieces(&merger->pieces));
    if (!next)
        return false;
    FOR_EACH_GROUP (group, &merger->pieces) {
        sd3_loop *loop = loop_to_fill(merger, high_of(group.first->major));
        if (loop->footprint_count++ == 0)
            loop->footprints = next;
        const sd3_footprint *first = group.first->item;
        *next = (sd3_footprint){SD3_REF(group.first->major),
                                merged_site(group.first->part, first->site)};
        FOR_EACH_PIECE (piece, group) {
            const sd3_footprint *from = piece->item;
            add_up(&next->blocks, from->blocks);
            for (size_t state = 0; state < SD3_BYTE_STATES; state++)
                add_up(&next->bytes[state], from->bytes[state]);
        }
        next++;
    }
    return true;
}

bool sd3i_merge_loops(struct merger *merger)
{
    return merge_counts(merger) && merge_parents(merger) && merge_hazards(merger) &&
           (!merger->profile->has_states || merge_footprints(merger));
}
