/* advice.h - the one judge, of sessions and of merges. It reads nothing but the profile. */
#ifndef SD3_ADVICE_ADVICE_H
#define SD3_ADVICE_ADVICE_H

#include <sd3/profile.h>

/* Adds verdicts, clauses, remedies, legality and the outcomes of pragmas to a profile that has its
   evidence and none of those. False if memory ran out. */
bool sd3i_advise(sd3_profile *profile);

#endif
