/*
 * relay.h - takes plain events to the followers, in batches.
 *
 * Each follower gets every event in order, on a thread of its own or else on the caller's, so its
 * results do not depend on which. Errors stick.
 */
#ifndef SD3_FOLLOWERS_RELAY_H
#define SD3_FOLLOWERS_RELAY_H

#include "base/compiler.h"
#include "followers/methods.h"

#include <pthread.h>

enum {
    RELAY_BATCH_EVENTS = 4096,
    RELAY_QUEUE_BATCHES = 16,
    MOST_TAPE_EVENTS = 1 << 18
};

struct runner {
    struct relay *relay;
    struct follower *follower;
    pthread_t thread;
    uint64_t done; /* Batches, ever. */
};

struct relay {
    sd3_event *next; /* In the batch that is being filled. */
    sd3_event *end;
    sd3_status status; /* The first error that the caller has learnt of. */

    const sd3_event *untaped; /* The first in that batch. NULL unless it is taping. */
    bool has_whole_tape;
    ARRAY_OF(sd3_event) tape;

    struct follower followers[FOLLOWER_COUNT];
    bool has_runner[FOLLOWER_COUNT];
    unsigned runner_count;
    struct account *account;
    sd3_event *queue; /* One batch, if there is no runner. */

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t has_work;
    pthread_cond_t has_progress;
    struct runner runners[FOLLOWER_COUNT];
    size_t counts[RELAY_QUEUE_BATCHES];
    uint64_t submitted; /* Batches, ever. */
    sd3_status runners_status;
    bool stopping;
};

/* It starts fewer threads than `options->jobs`. `*relay` is NULL after an error. */
sd3_status sd3i_relay_create(const sd3_options *options, struct relay **relay);
void sd3i_relay_destroy(struct relay *relay);

/* Passes on the batch, and starts an empty one. */
void sd3i_relay_flush(struct relay *relay);

/* Brings the followers up to date. They may then be read until the next event is put. */
sd3_status sd3i_relay_drain(struct relay *relay);

void sd3i_relay_put_all(struct relay *relay, const sd3_event *events, size_t count);

/* Keeps the events from here on. False if it is doing that already. */
bool sd3i_relay_start_tape(struct relay *relay);

/* True if the tape has all those events. It is bounded. */
bool sd3i_relay_stop_tape(struct relay *relay);

void sd3i_relay_play_tape(struct relay *relay, uint64_t times);

/* Makes room at `next` for some events, at most a batch. The caller moves `next` past them. */
static ALWAYS_INLINE void relay_reserve(struct relay *relay, size_t count)
{
    if (UNLIKELY((size_t)(relay->end - relay->next) < count))
        sd3i_relay_flush(relay);
}

static ALWAYS_INLINE void relay_put(struct relay *relay, sd3_event event)
{
    relay_reserve(relay, 1);
    *relay->next++ = event;
}

#endif
