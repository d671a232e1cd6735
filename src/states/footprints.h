/* footprints.h - from the sums of byte states to a profile's footprints. */
#ifndef SD3_STATES_FOOTPRINTS_H
#define SD3_STATES_FOOTPRINTS_H

#include "states/sums.h"

/* The profile has its loops and sites. False if memory ran out. */
bool sd3i_add_footprints(sd3_profile *profile, const sum_table *totals);

#endif
