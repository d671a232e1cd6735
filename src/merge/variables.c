/* variables.c - the merged loops' variables, as they were declared, and their evidence. */
#include "merge/hearsay.h"
#include "merge/merger.h"

#include <stdlib.h>

static const sd3_variable_evidence *facts_of(const struct piece *piece)
{
    const sd3_loop_evidence *kept = evidence_in(piece->part, piece->item);
    return kept ? &kept->variables[piece->tag] : NULL;
}

static sd3_variable_info as_declared(const struct piece *piece)
{
    sd3_variable_info info = variable_of(piece)->info;
    const sd3_variable_evidence *facts = facts_of(piece);
    if (facts) {
        info.role = facts->role;
        info.op = facts->op;
    } else if (info.object &&
               (info.role == SD3_ROLE_REDUCTION || info.role == SD3_ROLE_TEMPORARY)) {
        info.role = SD3_ROLE_OBSERVED;
        info.op = SD3_OP_NONE;
    }
    return info;
}

static bool merge_hits(struct merger *merger, struct group group, sd3_variable_evidence *merged)
{
    size_t count = 0;
    FOR_EACH_PIECE (piece, group) {
        count += facts_of(piece) ? facts_of(piece)->hit_count : 0;
    }
    uint32_t *hits = count ? NEW_ITEMS(merger, uint32_t, count) : NULL, *end = hits;
    if (!hits)
        return count == 0;
    FOR_EACH_PIECE (piece, group) {
        const sd3_variable_evidence *facts = facts_of(piece);
        for (size_t i = 0; facts && i < facts->hit_count; i++)
            *end++ = merged_site(piece->part, facts->hits[i]);
    }
    qsort(hits, count, sizeof *hits, sd3i_compare_ids);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || hits[i] != hits[merged->hit_count - 1])
            hits[merged->hit_count++] = hits[i];
    merged->hits = hits;
    return true;
}

/*
 * Advice proves that all iterations write the same bytes by counts that reach a bound. No run's can
 * exceed it, so the sums reach it only if each run's does. What sums would hide is kept apart: a
 * birth that one run lacks, and an obstacle that one run met.
 */
static bool merge_variable(struct merger *merger, struct group group, sd3_variable *variable,
                           sd3_variable_evidence *merged)
{
    variable->info = as_declared(group.first);
    bool was_unborn = false;
    FOR_EACH_PIECE (piece, group) {
        const sd3_variable *from = variable_of(piece);
        const sd3_variable_evidence *facts = facts_of(piece);
        sd3_variable_info declared = as_declared(piece);
        sd3i_join_variable(&variable->info, &declared);
        variable->size = max_u64(variable->size, from->size);
        was_unborn |= from->size == 0;
        if (!facts)
            continue;
        bool is_one_run = merger->adds_runs && !piece->part->profile->input_count;
        sd3_obstacle obstacle = is_one_run && from->info.object ? from->obstacle : facts->obstacle;
        merged->obstacle = (sd3_obstacle)max_u64(merged->obstacle, obstacle);
        merged->unseen_birth |= facts->unseen_birth;
    }
    merged->unseen_birth |= was_unborn && variable->size;
    merged->role = variable->info.role;
    merged->op = variable->info.op;
    variable->info.object = (sd3_ref)group.first->minor;
    return sd3i_profile_own_text(merger->profile, &variable->info.name) &&
           sd3i_profile_own_text(merger->profile, &variable->info.step) &&
           merge_hits(merger, group, merged);
}

static bool merge_for_loop(struct merger *merger, struct group parts)
{
    merger->pieces.count = 0;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *from = piece->item;
        for (uint32_t i = 0; i < from->variable_count; i++) {
            const sd3_variable_info *info = &from->variables[i].info;
            if (!ARRAY_PUSH(merger->pieces,
                            (struct piece){0, merged_object(piece->part, info->object), piece->part,
                                           from, info->name, i}))
                return false;
        }
    }
    sd3_loop *loop = loop_to_fill(merger, (uint32_t)parts.first->major);
    sd3_loop_evidence *evidence = evidence_to_fill(merger, loop->id);
    size_t count = sd3i_sort_pieces(&merger->pieces);
    sd3_variable *variables = NEW_ITEMS(merger, sd3_variable, count);
    sd3_variable_evidence *facts = NEW_ITEMS(merger, sd3_variable_evidence, count);
    if (!variables || !facts)
        return false;
    loop->variables = variables;
    evidence->variables = facts;
    FOR_EACH_GROUP (group, &merger->pieces) {
        size_t i = loop->variable_count++;
        if (!merge_variable(merger, group, &variables[i], &facts[i]))
            return false;
    }
    if (evidence->hearsay)
        sd3i_keep_agreed_clauses(&merger->pieces, (size_t)(parts.end - parts.first), variables);
    return true;
}

bool sd3i_merge_variables(struct merger *merger)
{
    FOR_EACH_GROUP (parts, &merger->loop_parts) {
        if (!merge_for_loop(merger, parts))
            return false;
    }
    return true;
}
