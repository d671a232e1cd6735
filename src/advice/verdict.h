/* verdict.h - from a profile's facts to each loop's verdict, clauses and pragma. */
#ifndef SD3_ADVICE_VERDICT_H
#define SD3_ADVICE_VERDICT_H

#include "profile/profile.h"

/* False if memory ran out. */
bool sd3i_judge_loops(const struct evidence *evidence);

#endif
