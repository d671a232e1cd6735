#include "advice/verdict.h"

#include "advice/assumptions.h"
#include "advice/cautions.h"
#include "advice/clauses.h"
#include "advice/memory_variables.h"
#include "advice/remedies.h"

static sd3_obstacle find_obstacle(const sd3_variable_info *variable)
{
    sd3_obstacle naming =
        variable->flags & SD3_VARIABLE_UNNAMEABLE ? SD3_OBSTACLE_UNNAMEABLE : SD3_OBSTACLE_NONE;
    /* `lastprivate` copies out the last iteration's value, which that iteration must assign. */
    bool loses_value =
        (variable->flags & SD3_VARIABLE_LIVE_AFTER) && (variable->flags & SD3_VARIABLE_CONDITIONAL);

    switch (variable->role) {
    case SD3_ROLE_COUNTER:
        return variable->flags & SD3_VARIABLE_LIVE_AFTER ? naming : SD3_OBSTACLE_NONE;
    case SD3_ROLE_INDUCTION:
        /* `linear` takes integers and pointers only. */
        return variable->step && !(variable->flags & SD3_VARIABLE_FLOATING) ? naming
                                                                            : SD3_OBSTACLE_STEP;
    case SD3_ROLE_REDUCTION:
        return naming;
    case SD3_ROLE_TEMPORARY:
        return loses_value ? SD3_OBSTACLE_PARTLY_ASSIGNED : naming;
    case SD3_ROLE_RECURRENCE:
        return SD3_OBSTACLE_CARRIES_VALUE;
    default:
        return SD3_OBSTACLE_UNCLASSIFIED;
    }
}

static sd3_verdict judge_variable(const sd3_variable *variable)
{
    if (!variable->obstacle)
        return SD3_PARALLEL;
    if (variable->info.role == SD3_ROLE_RECURRENCE)
        return SD3_SERIAL;
    return variable->info.role == SD3_ROLE_TEMPORARY ? SD3_RENAMABLE : SD3_UNKNOWN;
}

static uint32_t clauses_for(const sd3_variable_info *variable)
{
    if (variable->role == SD3_ROLE_REDUCTION)
        return SD3_CLAUSE_REDUCTION;
    if (variable->role == SD3_ROLE_INDUCTION)
        return SD3_CLAUSE_LINEAR;
    if (variable->flags & SD3_VARIABLE_LIVE_AFTER)
        return SD3_CLAUSE_LASTPRIVATE;
    return variable->role == SD3_ROLE_COUNTER ? 0 : SD3_CLAUSE_PRIVATE;
}

/* Takes the declared roles on trust. Those of variables in memory are checked afterwards. */
static void judge_declared_roles(const sd3_loop *loop, bool hearsay)
{
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        if (hearsay && variable->info.object)
            continue;
        variable->obstacle = find_obstacle(&variable->info);
        variable->verdict = judge_variable(variable);
        if (variable->verdict == SD3_PARALLEL) {
            variable->clauses = clauses_for(&variable->info);
            variable->remedy = SD3_REMEDY_CLAUSE;
        } else if (loop->too_short) {
            variable->verdict = SD3_PARALLEL; /* With no second iteration, nothing was carried. */
            variable->obstacle = SD3_OBSTACLE_NONE;
        } else if (variable->info.op != SD3_OP_NONE) {
            variable->remedy =
                variable->info.role == SD3_ROLE_REDUCTION ? SD3_REMEDY_ATOMIC : SD3_REMEDY_SCAN;
        }
    }
}

/* After a loop with no iteration, `lastprivate` alone leaves the value unspecified. */
static void keep_values_through_empty_runs(const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->variable_count && loop->empty_invocations; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        if ((variable->clauses & SD3_CLAUSE_LASTPRIVATE) && variable->info.role != SD3_ROLE_COUNTER)
            variable->clauses |= SD3_CLAUSE_FIRSTPRIVATE;
    }
}

bool sd3_remedy_removes(sd3_remedy remedy)
{
    return remedy == SD3_REMEDY_CLAUSE || remedy == SD3_REMEDY_ASSUMED;
}

sd3_verdict sd3i_judge_hazard(sd3_hazard_kind kind)
{
    return kind == SD3_HAZARD_UNTRACED || kind == SD3_HAZARD_THREAD_LOCAL ? SD3_UNKNOWN
                                                                          : SD3_SERIAL;
}

/* What a loop's obstacles come to. */
struct judgement {
    const sd3_profile *profile;
    sd3_verdict verdict;
    sd3_verdict as_run; /* Without the assumptions. */
    bool as_written;    /* No assumption takes anything out of the loop. */
};

static void weigh(struct judgement *judgement, sd3_verdict verdict, sd3_remedy remedy,
                  sd3_ref assumption)
{
    if (remedy != SD3_REMEDY_CLAUSE)
        judgement->as_run = worse(judgement->as_run, verdict);
    if (!sd3_remedy_removes(remedy))
        judgement->verdict = worse(judgement->verdict, verdict);
    if (assumption)
        judgement->as_written &=
            judgement->profile->assumptions[SD3_REF_ID(assumption)].kind == SD3_ASSUME_PURE;
}

bool sd3i_conclude_loop(sd3_profile *profile, sd3_loop *loop, sd3_verdict at_best)
{
    bool is_understood =
        loop->coverage == SD3_WATCHED && !(loop->info.flags & SD3_LOOP_IRREDUCIBLE);
    bool is_known = sd3_profile_is_whole(profile) && !loop->too_short && is_understood;
    sd3_verdict best = worse(at_best, is_known ? SD3_PARALLEL : SD3_UNKNOWN);
    struct judgement judgement = {profile, best, best, true};
    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++) {
        const sd3_dependence *dependence = &loop->dependences[i];
        weigh(&judgement, dependence->type == SD3_RAW ? SD3_SERIAL : SD3_RENAMABLE,
              dependence->remedy, dependence->assumption);
    }
    for (size_t i = 0; i < loop->hazard_count; i++) {
        const sd3_hazard *hazard = &loop->hazards[i];
        weigh(&judgement, sd3i_judge_hazard(hazard->kind), hazard->remedy, hazard->assumption);
    }
    for (size_t i = 0; i < loop->variable_count && !loop->too_short; i++) {
        const sd3_variable *variable = &loop->variables[i];
        weigh(&judgement, variable->verdict, variable->remedy, variable->assumption);
    }
    loop->verdict = judgement.verdict;
    loop->conditional = judgement.verdict != judgement.as_run;
    return loop->verdict != SD3_PARALLEL || sd3i_write_clauses(profile, loop, judgement.as_written);
}

bool sd3i_judge_loops(const struct evidence *evidence)
{
    sd3_profile *profile = evidence->profile;
    sd3_loop *loops = (sd3_loop *)profile->loops, *end = loops + profile->loop_count;
    for (sd3_loop *loop = loops; loop < end; loop++) {
        loop->too_short = loop->most_iterations < 2;
        judge_declared_roles(loop, evidence_of_loop(profile, loop)->hearsay);
    }
    if (!sd3i_cover_memory_variables(evidence))
        return false;

    for (sd3_loop *loop = loops; loop < end; loop++) {
        keep_values_through_empty_runs(loop);
        sd3i_apply_assumptions(evidence, loop);
        sd3i_note_cautions(loop);
        if (!sd3i_conclude_loop(profile, loop, evidence_of_loop(profile, loop)->at_best))
            return false;
    }
    return sd3i_suggest_remedies(evidence);
}
