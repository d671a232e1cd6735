/* verdict.h - from a profile's facts to each loop's verdict, clauses and pragma. */
#ifndef SD3_ADVICE_VERDICT_H
#define SD3_ADVICE_VERDICT_H

#include "advice/evidence.h"

/* False if memory ran out. */
bool sd3i_judge_loops(const struct evidence *evidence);

/* Sets the verdict, clauses and pragma of a loop, or of a copy that stands for some of its
   invocations, once its obstacles have their remedies. False if memory ran out. */
bool sd3i_conclude_loop(sd3_profile *profile, sd3_loop *loop, sd3_verdict at_best);

/* The best verdict that a hazard leaves. */
sd3_verdict sd3i_judge_hazard(sd3_hazard_kind kind);

static inline sd3_verdict worse(sd3_verdict a, sd3_verdict b)
{
    if (a > b)
        return a;
    return b;
}

#endif
