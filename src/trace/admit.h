/* admit.h - validation of a stream of messages, cheap enough for every event. */
#ifndef SD3_TRACE_ADMIT_H
#define SD3_TRACE_ADMIT_H

#include "base/compiler.h"
#include "trace/depths.h"
#include "trace/failure.h"

#include <sd3/events.h>

/* Events in one message from a reader: few enough to stay in the first-level cache. */
enum {
    BATCH_EVENTS = 1024
};

/*
 * Bounds within which an event is surely valid. The kinds come in no predictable order, so a table
 * is several times faster than the switch of sd3i_validate_event, which judges the rest, and
 * the events about threads.
 */
static const struct screen {
    uint32_t id_limit;
    uint16_t least_depth;
    int16_t depth_change;
    uint64_t size_limit;
} screens[] = {
    [SD3_READ] = {SD3_MAX_SITES, 0, 0, SD3_MAX_ACCESS_SIZE},
    [SD3_WRITE] = {SD3_MAX_SITES, 0, 0, SD3_MAX_ACCESS_SIZE},
    [SD3_ITER] = {UINT32_MAX, 1, 0, UINT64_MAX},
    [SD3_BEGIN] = {SD3_MAX_LOOPS, 0, 1, UINT64_MAX},
    [SD3_END_LOOP] = {UINT32_MAX, 1, -1, UINT64_MAX},
    [SD3_ALLOC] = {SD3_MAX_SITES, 0, 0, INT64_MAX},
    [SD3_FREE] = {UINT32_MAX, 0, 0, INT64_MAX},
    [SD3_WORK] = {UINT32_MAX, 0, 0, UINT64_MAX},
    [SD3_HAZARD] = {SD3_MAX_SITES, 1, 0, SD3_HAZARD_LATE_FREE},
    [SD3_CUT_SHORT] = {UINT32_MAX, 0, 0, UINT64_MAX},
    [SD3_INDEX] = {UINT32_MAX, 1, 0, UINT64_MAX},
    [SD3_CALL] = {SD3_MAX_SITES, 0, 0, UINT64_MAX},
    [SD3_RETURN] = {SD3_MAX_SITES, 0, 0, 2},
};

static inline bool is_surely_valid(const sd3_event *event, size_t depth)
{
    if (event->kind >= COUNT_OF(screens))
        return false;
    const struct screen *screen = &screens[event->kind];
    return event->id < screen->id_limit && event->size < screen->size_limit &&
           event->address <= INT64_MAX && depth - screen->least_depth < SD3_MAX_DEPTH;
}

/* Returns how many events come before the first that is refused, and follows those in `depths`. */
size_t sd3i_admit_events(const sd3_event *events, size_t count, struct depths *depths,
                         struct failure *failure);

/* Checks all of a message but its events. */
bool sd3i_admit_message(const sd3_message *message, size_t depth, struct failure *failure);

#endif
