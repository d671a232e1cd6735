/* feed.h - the ways to give a session the same events. */
#ifndef SD3_TESTS_FEED_H
#define SD3_TESTS_FEED_H

#include <sd3/sd3.h>

enum feed {
    FEED_CALLS,   /* sd3_access and its like, one call an event. */
    FEED_BATCHES, /* sd3_submit, in batches of many sizes. */
    FEED_STRIDED, /* sd3_submit_strided_loop for every invocation that has its form. */
    FEED_PACKED,  /* sd3_declare_pattern and sd3_submit_packed. */
    FEED_COUNT
};

const char *feed_name(enum feed feed);

/* Errors stick to the session. Returns the number of strided loops submitted. */
size_t feed_events(sd3_session *session, enum feed feed, const sd3_event *events, size_t count);

#endif
