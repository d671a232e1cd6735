/* depths.h - how many invocations each thread of a trace has open. */
#ifndef SD3_TRACE_DEPTHS_H
#define SD3_TRACE_DEPTHS_H

#include "base/array.h"

#include <sd3/events.h>

/* All zero is the start of a trace. */
struct depths {
    size_t current;
    uint32_t thread;
    ARRAY_OF(uint32_t) others; /* By thread. */
};

/* The event must be valid. False if memory ran out. */
bool sd3i_depths_follow(struct depths *depths, const sd3_event *event);

void sd3i_depths_destroy(struct depths *depths);

#endif
