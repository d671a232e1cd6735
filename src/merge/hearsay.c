#include "merge/hearsay.h"

#include "advice/verdict.h"

/* Earlier releases saved no clauses for a loop that was too short to be parallel. */
static uint32_t clauses_of(const struct piece *piece)
{
    const sd3_variable *variable = variable_of(piece);
    if (variable->info.role == SD3_ROLE_REDUCTION)
        return SD3_CLAUSE_REDUCTION;
    if (variable->info.role == SD3_ROLE_INDUCTION)
        return variable->info.step ? SD3_CLAUSE_LINEAR : 0;
    return variable->clauses &
           (SD3_CLAUSE_PRIVATE | SD3_CLAUSE_FIRSTPRIVATE | SD3_CLAUSE_LASTPRIVATE);
}

static bool is_agreed(struct group group, size_t part_count)
{
    const sd3_variable *first = variable_of(group.first);
    bool is_covered = first->remedy == SD3_REMEDY_CLAUSE;
    bool agreed = !is_covered || (size_t)(group.end - group.first) == part_count;
    FOR_EACH_PIECE (piece, group) {
        const sd3_variable *other = variable_of(piece);
        agreed &= is_covered == (other->remedy == SD3_REMEDY_CLAUSE) &&
                  (!is_covered ||
                   (other->info.role == first->info.role && other->info.op == first->info.op &&
                    are_same_texts(other->info.step, first->info.step) &&
                    clauses_of(piece) == clauses_of(group.first)));
    }
    return agreed;
}

/* Nothing says which dependences a clause removed, so the loop keeps all such clauses or none. */
void sd3i_keep_agreed_clauses(const pieces *list, size_t part_count, sd3_variable *variables)
{
    bool all_agreed = true;
    FOR_EACH_GROUP (group, list) {
        all_agreed &= !group.first->minor || is_agreed(group, part_count);
    }
    FOR_EACH_GROUP (group, list) {
        sd3_variable *variable = variables++;
        const sd3_variable *first = variable_of(group.first);
        if (!variable->info.object)
            continue;
        if (all_agreed && first->remedy == SD3_REMEDY_CLAUSE) {
            variable->info.role = first->info.role;
            variable->info.op = first->info.op;
            variable->clauses = clauses_of(group.first);
            variable->remedy = SD3_REMEDY_CLAUSE;
            continue;
        }
        FOR_EACH_PIECE (piece, group) {
            const sd3_variable *from = variable_of(piece);
            variable->obstacle = (sd3_obstacle)max_u64(
                variable->obstacle,
                from->remedy == SD3_REMEDY_CLAUSE ? SD3_OBSTACLE_UNCLASSIFIED : from->obstacle);
        }
    }
}

bool sd3i_has_agreed_clauses(const struct merger *merger, const sd3_loop *loop)
{
    if (!evidence_to_fill(merger, loop->id)->hearsay)
        return false;
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].info.object && loop->variables[i].remedy == SD3_REMEDY_CLAUSE)
            return true;
    return false;
}

/* As in a profile that has only the contract's fields. */
static bool has_bare_clauses(const sd3_loop *loop)
{
    return !loop->variable_count && loop->clause_count;
}

static bool all_say_the_same(struct group parts)
{
    const sd3_loop *first = parts.first->item;
    bool same = true;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *other = piece->item;
        same &= other->verdict == SD3_PARALLEL && other->clause_count == first->clause_count;
        for (size_t i = 0; same && i < first->clause_count; i++)
            same = strcmp(first->clauses[i], other->clauses[i]) == 0;
    }
    return same;
}

bool sd3i_dispute_bare_clauses(struct group parts)
{
    bool is_bare = false;
    FOR_EACH_PIECE (piece, parts)
        is_bare |= has_bare_clauses(piece->item);
    return is_bare && !all_say_the_same(parts);
}

static bool repeat_bare_clauses(struct merger *merger, struct group parts)
{
    sd3_loop *loop = loop_to_fill(merger, (uint32_t)parts.first->major);
    const sd3_loop *first = parts.first->item;
    bool is_bare = false, is_conditional = false, has_pragma = true;
    FOR_EACH_PIECE (piece, parts) {
        const sd3_loop *other = piece->item;
        is_bare |= has_bare_clauses(other);
        is_conditional |= other->conditional;
        has_pragma &= other->pragma && are_same_texts(other->pragma, first->pragma);
    }
    if (!is_bare || !all_say_the_same(parts) || !sd3_profile_is_whole(merger->profile) ||
        evidence_to_fill(merger, loop->id)->at_best || loop->coverage != SD3_WATCHED)
        return true;

    /* Such clauses vouch only for dependences, and not for those that an assumption removed. */
    for (size_t i = 0;
         !is_conditional && i < loop->dependence_count && loop->dependences[i].carried; i++)
        if (!sd3_remedy_removes(loop->dependences[i].remedy))
            ((sd3_dependence *)loop->dependences)[i].remedy = SD3_REMEDY_CLAUSE;
    if (!sd3i_conclude_loop(merger->profile, loop, SD3_PARALLEL))
        return false;
    if (loop->verdict != SD3_PARALLEL)
        return true;

    const char **clauses = NEW_ITEMS(merger, const char *, first->clause_count);
    bool done = clauses;
    for (size_t i = 0; done && i < first->clause_count; i++) {
        clauses[i] = first->clauses[i];
        done = sd3i_profile_own_text(merger->profile, &clauses[i]);
    }
    loop->clauses = clauses;
    loop->clause_count = first->clause_count;
    loop->pragma = has_pragma ? first->pragma : NULL;
    loop->no_pragma = has_pragma ? SD3_NO_PRAGMA_NONE : SD3_NO_PRAGMA_FORM;
    return done && sd3i_profile_own_text(merger->profile, &loop->pragma);
}

static bool copy_finding(struct merger *merger, const struct part *part, sd3_finding *finding)
{
    const sd3_dependence *from = finding->dependence;
    if (from)
        finding->dependence =
            sd3_find_carried(merger->profile, merged_loop(part, from->loop), from->type,
                             merged_site(part, from->source), merged_site(part, from->sink));
    return sd3i_profile_own_text(merger->profile, &finding->reason) &&
           sd3i_profile_own_text(merger->profile, &finding->variable) &&
           sd3i_profile_own_text(merger->profile, &finding->clause);
}

/* A pragma gets the worst outcome of the runs that reached it. */
static bool repeat_pragma(struct merger *merger, struct group group, sd3_pragma *pragma)
{
    const struct piece *worst = group.first;
    FOR_EACH_PIECE (piece, group) {
        const sd3_pragma *a = piece->item, *b = worst->item;
        if (!a->loop != !b->loop ? a->loop != 0 : a->outcome > b->outcome)
            worst = piece;
    }
    *pragma = *(const sd3_pragma *)worst->item;
    sd3_finding *findings = NEW_ITEMS(merger, sd3_finding, pragma->finding_count + 1);
    for (size_t i = 0; findings && i < pragma->finding_count; i++) {
        findings[i] = pragma->findings[i];
        if (!copy_finding(merger, worst->part, &findings[i]))
            return false;
    }
    pragma->findings = findings;
    pragma->file = sd3i_merged_file(merger, worst->part, pragma->file);
    pragma->loop = merged_loop_ref(worst->part, pragma->loop);
    const sd3_loop *loop = sd3_find_loop(merger->profile, SD3_REF_ID(pragma->loop));
    bool is_partial = !sd3_profile_is_whole(merger->profile) || (loop && loop->coverage);
    if (findings && is_partial && pragma->outcome == SD3_CONFIRMED) {
        pragma->outcome = SD3_UNDECIDED;
        findings[pragma->finding_count++] = (sd3_finding){SD3_UNDECIDED, "a run is incomplete"};
    }
    return findings && sd3i_profile_own_text(merger->profile, &pragma->text);
}

static bool repeat_pragmas(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_TALLIED (part, merger) {
        uint32_t twin = 0;
        for (size_t i = 0; i < part->profile->pragma_count; i++) {
            const sd3_pragma *pragma = &part->profile->pragmas[i];
            const char *file = sd3i_merged_file(merger, part, pragma->file);
            bool is_twin = i > 0 && pragma[-1].line == pragma->line &&
                           are_same_texts(pragma[-1].file, pragma->file);
            twin = is_twin ? twin + 1 : 0;
            if (!ARRAY_PUSH(merger->pieces, (struct piece){0, pair_of(pragma->line, twin), part,
                                                           pragma, file ? file : ""}))
                return false;
        }
    }
    sd3_profile *profile = merger->profile;
    sd3_pragma *pragmas = NEW_ITEMS(merger, sd3_pragma, sd3i_sort_pieces(&merger->pieces));
    profile->pragmas = pragmas;
    FOR_EACH_GROUP (group, &merger->pieces) {
        if (!pragmas || !repeat_pragma(merger, group, &pragmas[profile->pragma_count]))
            return false;
        pragmas[profile->pragma_count].id = (uint32_t)profile->pragma_count;
        profile->pragma_count++;
    }
    return pragmas;
}

bool sd3i_repeat_hearsay(struct merger *merger)
{
    FOR_EACH_GROUP (parts, &merger->loop_parts) {
        if (evidence_to_fill(merger, (uint32_t)parts.first->major)->hearsay &&
            !repeat_bare_clauses(merger, parts))
            return false;
    }
    return merger->evidence->fact_count || repeat_pragmas(merger);
}
