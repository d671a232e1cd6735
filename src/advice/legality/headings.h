/* headings.h - writes to what a loop's heading read before the loop began. */
#ifndef SD3_ADVICE_LEGALITY_HEADINGS_H
#define SD3_ADVICE_LEGALITY_HEADINGS_H

#include <sd3/nests.h>

/* Sets SD3_RAN_HEADING_OVERWRITTEN. It needs the profile's locality. False if memory ran out. */
bool sd3i_find_overwritten_headings(sd3_profile *profile);

#endif
