/* reorderings.h - which other order of a nest would pay. */
#ifndef SD3_ADVICE_REORDERINGS_H
#define SD3_ADVICE_REORDERINGS_H

#include <sd3/profile.h>

/* The profile has its locality and its loops their legality. False if memory ran out. */
bool sd3i_advise_reorderings(sd3_profile *profile);

#endif
