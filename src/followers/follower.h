/*
 * follower.h - an analysis that follows every plain event, beside the engine.
 *
 * It depends on the events alone, and on nothing in the session, so it may lag behind on a thread
 * of its own. Events have been validated, but for those of threads that are passed over.
 */
#ifndef SD3_FOLLOWERS_FOLLOWER_H
#define SD3_FOLLOWERS_FOLLOWER_H

#include "base/array.h"

#include <sd3/events.h>

/* An analysis keeps a *past* for each traced thread, and they all add to its *results*. NULL and
   false mean that memory ran out. */
struct method {
    void *(*create_results)(void);
    void (*destroy_results)(void *results);
    void *(*create_past)(void *results, uint32_t thread);
    void (*destroy_past)(void *past);
    /* None of the events is about threads. */
    sd3_status (*apply)(void *past, const sd3_event *events, size_t count);
    /* Optional. Adds what a past has not yet added, before it is destroyed. */
    bool (*conclude_past)(void *past, void *results);
};

/* All zero follows nothing. */
struct follower {
    const struct method *method;
    void *results;
    ARRAY_OF(void *) pasts; /* By thread. */
    uint32_t thread;
    sd3_ref only_thread;
};

/* False if memory ran out. It must be destroyed either way. */
bool sd3i_follower_init(struct follower *follower, const struct method *method,
                        sd3_ref only_thread);
void sd3i_follower_destroy(struct follower *follower);

sd3_status sd3i_follow(struct follower *follower, const sd3_event *events, size_t count);

#endif
