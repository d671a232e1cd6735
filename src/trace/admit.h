/* admit.h - validation of a stream of messages, cheap enough for every event. */
#ifndef SD3_TRACE_ADMIT_H
#define SD3_TRACE_ADMIT_H

#include "trace/failure.h"

#include <sd3/events.h>

/* Events in one message from a reader: few enough to stay in the first-level cache. */
enum {
    BATCH_EVENTS = 1024
};

/*
 * Returns how many events come before the first that is refused, and updates `depth`, the number
 * of open invocations.
 */
size_t sd3i_admit_events(const sd3_event *events, size_t count, size_t *depth,
                         struct failure *failure);

/* Checks all of a message but its events. */
bool sd3i_admit_message(const sd3_message *message, size_t depth, struct failure *failure);

#endif
