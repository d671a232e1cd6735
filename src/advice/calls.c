#include "advice/calls.h"

#include "advice/verdict.h"

#include <sd3/regions.h>

#include <stdlib.h>

/*
 * A context is judged as a loop that had only its invocations. Clauses and remedies stay those of
 * the whole loop: a clause was shown to suit every invocation, and a variable without one is
 * shared, so that its dependences in this context speak for it.
 */
static bool judge_context(sd3_profile *profile, const sd3_loop *loop, sd3_loop_context *context,
                          sd3_dependence *carried, sd3_hazard *hazards)
{
    for (size_t i = 0; i < context->carried_count; i++)
        carried[i] = *context->carried[i];
    for (size_t i = 0; i < context->hazard_count; i++)
        hazards[i] = *context->hazards[i];
    sd3_loop part = {.info = loop->info,
                     .empty_invocations = loop->empty_invocations,
                     .too_short = context->most_iterations < 2,
                     .coverage = loop->coverage,
                     .dependences = carried,
                     .dependence_count = context->carried_count,
                     .hazards = hazards,
                     .hazard_count = context->hazard_count,
                     .variables = loop->variables,
                     .variable_count = loop->variable_count};
    if (!sd3i_conclude_loop(profile, &part, SD3_PARALLEL))
        return false;
    context->verdict = part.verdict;
    context->conditional = part.conditional;
    context->clauses = part.clauses;
    context->clause_count = part.clause_count;
    context->pragma = part.pragma;
    context->no_pragma = part.no_pragma;
    return true;
}

static bool judge_contexts(sd3_profile *profile, const sd3_loop *loop)
{
    sd3_dependence *carried = calloc(loop->dependence_count + 1, sizeof *carried);
    sd3_hazard *hazards = calloc(loop->hazard_count + 1, sizeof *hazards);
    bool done = carried && hazards;
    for (size_t i = 0; done && i < loop->detail->context_count; i++)
        done = judge_context(profile, loop, (sd3_loop_context *)&loop->detail->contexts[i], carried,
                             hazards);
    free(carried);
    free(hazards);
    return done;
}

static bool only_hides(const sd3_conflict *conflict)
{
    return conflict->kind == SD3_CONFLICT_UNWOUND ||
           (conflict->kind == SD3_CONFLICT_HAZARD &&
            sd3i_judge_hazard(conflict->hazard) == SD3_UNKNOWN);
}

/* A pair keeps only its earliest conflict, so an assumption could not excuse it soundly. */
static sd3_pair_verdict judge_pair(const sd3_profile *profile, const sd3_call_pair *pair)
{
    uint32_t needed_by = sd3_find_call(profile, pair->first)->info.needed_by;
    if (pair->conflicts && !only_hides(&pair->conflict))
        return SD3_PAIR_CONFLICTING;
    if (needed_by && needed_by <= pair->widest_gap)
        return SD3_PAIR_RESULT_NEEDED;
    /* A run with a gap in it has a conflict. */
    if (!sd3_profile_is_whole(profile) || pair->conflicts || pair->unfinished)
        return SD3_PAIR_UNKNOWN;
    return profile->has_gaps ? SD3_PAIR_INDEPENDENT_WHERE_WATCHED : SD3_PAIR_INDEPENDENT;
}

bool sd3i_judge_calls(sd3_profile *profile)
{
    for (size_t i = 0; i < profile->loop_count; i++)
        if (profile->loops[i].detail && !judge_contexts(profile, &profile->loops[i]))
            return false;
    sd3_call_pair *pairs = (sd3_call_pair *)profile->regions->pairs;
    for (size_t i = 0; i < profile->regions->pair_count; i++)
        pairs[i].verdict = judge_pair(profile, &pairs[i]);
    return true;
}
