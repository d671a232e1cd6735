/* calls.h - verdicts for a loop's calling contexts, and for pairs of calls. */
#ifndef SD3_ADVICE_CALLS_H
#define SD3_ADVICE_CALLS_H

#include "profile/profile.h"

/* The profile has its regions, and its loops their verdicts. False if memory ran out. */
bool sd3i_judge_calls(sd3_profile *profile);

#endif
