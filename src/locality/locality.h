/*
 * locality.h - follows how one thread's sites move, access by access, for <sd3/locality.h>.
 *
 * Events have been validated. Functions that return false or NULL have run out of memory.
 */
#ifndef SD3_LOCALITY_LOCALITY_H
#define SD3_LOCALITY_LOCALITY_H

#include "locality/trails.h"

struct tracker *sd3i_tracker_create(uint32_t thread);
void sd3i_tracker_destroy(struct tracker *tracker);

/* None of the events is about threads. */
bool sd3i_tracker_apply(struct tracker *tracker, const sd3_event *events, size_t count);

/* Adds all that it has found so far. */
bool sd3i_tracker_add(const struct tracker *tracker, struct movements *sums);

/* Gives a pattern that has its counts a movement, a stride and its reuse of itself. */
void sd3i_classify_pattern(sd3_access_pattern *pattern, int64_t step, uint64_t narrowest);

/* Gives a profile its locality, but for the reorderings. `sums` is then only fit to destroy. */
bool sd3i_add_locality(sd3_profile *profile, struct movements *sums);

#endif
