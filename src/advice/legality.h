/* legality.h - fills in <sd3/nests.h>. */
#ifndef SD3_ADVICE_LEGALITY_H
#define SD3_ADVICE_LEGALITY_H

#include <sd3/nests.h>

/* The loops have their verdicts. Without regions it does nothing. False if memory ran out. */
bool sd3i_judge_nests(sd3_profile *profile);

#endif
