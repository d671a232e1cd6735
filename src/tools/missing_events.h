/* missing_events.h - why the profile of a live run is incomplete. */
#ifndef SD3_TOOLS_MISSING_EVENTS_H
#define SD3_TOOLS_MISSING_EVENTS_H

#include "tracers/reader/sweep.h"

/* Says why, if the program's events did not all arrive. */
bool are_events_missing(const struct ring *ring, enum read_status status);

#endif
