#include "advice/verdict.h"

#include "advice/clauses.h"

static sd3_verdict worse(sd3_verdict a, sd3_verdict b)
{
    return a > b ? a : b;
}

static sd3_verdict judge_scalar(const sd3_scalar_info *scalar)
{
    bool nameable = !(scalar->flags & SD3_SCALAR_UNNAMEABLE);
    /* `lastprivate` copies out the last iteration's value, which that iteration must assign. */
    bool loses_value =
        (scalar->flags & SD3_SCALAR_LIVE_AFTER) && (scalar->flags & SD3_SCALAR_CONDITIONAL);

    switch (scalar->role) {
    case SD3_ROLE_COUNTER:
        return nameable || !(scalar->flags & SD3_SCALAR_LIVE_AFTER) ? SD3_PARALLEL : SD3_UNKNOWN;
    case SD3_ROLE_INDUCTION:
        /* `linear` takes integers and pointers only. */
        return nameable && scalar->step && !(scalar->flags & SD3_SCALAR_FLOATING) ? SD3_PARALLEL
                                                                                  : SD3_UNKNOWN;
    case SD3_ROLE_REDUCTION:
        return nameable ? SD3_PARALLEL : SD3_UNKNOWN;
    case SD3_ROLE_TEMPORARY:
        return nameable && !loses_value ? SD3_PARALLEL : SD3_RENAMABLE;
    case SD3_ROLE_RECURRENCE:
        return SD3_SERIAL;
    default:
        return SD3_UNKNOWN;
    }
}

static sd3_verdict judge_loop(sd3_loop *loop, bool complete)
{
    bool repeated = loop->most_iterations >= 2;
    sd3_verdict verdict = complete && repeated ? SD3_PARALLEL : SD3_UNKNOWN;

    for (size_t i = 0; i < loop->dependence_count && loop->dependences[i].carried; i++)
        verdict = worse(verdict, loop->dependences[i].type == SD3_RAW ? SD3_SERIAL : SD3_RENAMABLE);
    for (size_t i = 0; i < loop->hazard_count; i++)
        verdict =
            worse(verdict, loop->hazards[i].kind == SD3_HAZARD_UNTRACED ? SD3_UNKNOWN : SD3_SERIAL);
    for (size_t i = 0; i < loop->scalar_count; i++) {
        sd3_scalar *scalar = (sd3_scalar *)&loop->scalars[i];
        /* With no second iteration, nothing was carried. */
        scalar->verdict = repeated ? judge_scalar(&scalar->info) : SD3_PARALLEL;
        verdict = worse(verdict, scalar->verdict);
    }
    return verdict;
}

bool sd3i_judge_loops(sd3_profile *profile)
{
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = (sd3_loop *)&profile->loops[i];
        loop->verdict = judge_loop(loop, profile->complete);
        if (loop->verdict == SD3_PARALLEL && !sd3i_write_clauses(profile, loop))
            return false;
    }
    return true;
}
