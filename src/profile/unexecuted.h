/* unexecuted.h - the code that loops could reach, and that never ran. */
#ifndef SD3_PROFILE_UNEXECUTED_H
#define SD3_PROFILE_UNEXECUTED_H

#include "profile/tally.h"

/* Needs the loops' verdicts. False if memory ran out. */
bool sd3i_profile_add_unexecuted(sd3_profile *profile, const struct tally *tally);

#endif
