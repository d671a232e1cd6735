#include "followers/relay.h"

#include "resources/account.h"
#include "resources/threads.h"

#include <string.h>

enum {
    /* Waking a thread costs more than a small part of one batch does. */
    BATCHES_TO_WAKE = 4
};

static sd3_event *batch_at(const struct relay *relay, uint64_t number)
{
    return relay->queue + number % RELAY_QUEUE_BATCHES * RELAY_BATCH_EVENTS;
}

static void *run(void *argument)
{
    struct runner *runner = argument;
    struct relay *relay = runner->relay;
    WITH_ACCOUNT(relay->account);
    sd3_status status = SD3_OK;
    pthread_mutex_lock(&relay->lock);
    while (!relay->stopping) {
        if (runner->done == relay->submitted) {
            pthread_cond_wait(&relay->has_work, &relay->lock);
            continue;
        }
        const sd3_event *batch = batch_at(relay, runner->done);
        size_t count = relay->counts[runner->done % RELAY_QUEUE_BATCHES];
        pthread_mutex_unlock(&relay->lock);
        if (!status)
            status = sd3i_follow(runner->follower, batch, count);
        pthread_mutex_lock(&relay->lock);
        if (status)
            relay->runners_status = status;
        if (relay->submitted - ++runner->done <= RELAY_QUEUE_BATCHES - BATCHES_TO_WAKE)
            pthread_cond_signal(&relay->has_progress);
    }
    pthread_mutex_unlock(&relay->lock);
    return NULL;
}

/* Of the runner that is furthest behind. The lock is held. */
static uint64_t backlog_of(const struct relay *relay)
{
    uint64_t most = 0;
    for (unsigned i = 0; i < relay->runner_count; i++)
        most = max_u64(most, relay->submitted - relay->runners[i].done);
    return most;
}

/* Returns once no runner is more than `backlog` behind. */
static void hand_over(struct relay *relay, size_t count, uint64_t backlog)
{
    if (sd3i_has_lost_threads(relay->account)) {
        relay->status = SD3_E_THREAD;
        return;
    }
    pthread_mutex_lock(&relay->lock);
    relay->counts[relay->submitted++ % RELAY_QUEUE_BATCHES] = count;
    if (backlog_of(relay) > min_u64(backlog, BATCHES_TO_WAKE - 1))
        pthread_cond_broadcast(&relay->has_work);
    while (backlog_of(relay) > backlog)
        pthread_cond_wait(&relay->has_progress, &relay->lock);
    if (!relay->status)
        relay->status = relay->runners_status;
    pthread_mutex_unlock(&relay->lock);
}

static void add_to_tape(struct relay *relay)
{
    size_t count = (size_t)(relay->next - relay->untaped), total = relay->tape.count + count;
    bool fits = total < MOST_TAPE_EVENTS && ARRAY_RESERVE(relay->tape, total + 1);
    if (fits) {
        memcpy(relay->tape.items + relay->tape.count, relay->untaped, count * sizeof(sd3_event));
        relay->tape.count = total;
    }
    relay->has_whole_tape = fits;
}

static void start_batch(struct relay *relay)
{
    relay->next = batch_at(relay, relay->submitted);
    relay->end = relay->next + RELAY_BATCH_EVENTS;
}

static void pass_on(struct relay *relay, uint64_t backlog)
{
    const sd3_event *batch = relay->end - RELAY_BATCH_EVENTS;
    size_t count = (size_t)(relay->next - batch);
    if (!relay->status && account_is_cancelled(relay->account))
        relay->status = SD3_E_CANCELLED;
    if (relay->untaped && relay->has_whole_tape)
        add_to_tape(relay);
    for (size_t i = 0; i < FOLLOWER_COUNT && !relay->status; i++)
        if (relay->followers[i].method && !relay->has_runner[i])
            relay->status = sd3i_follow(&relay->followers[i], batch, count);
    if (relay->runner_count)
        hand_over(relay, count, backlog);
    start_batch(relay);
    if (relay->untaped)
        relay->untaped = relay->next;
}

void sd3i_relay_flush(struct relay *relay)
{
    pass_on(relay, RELAY_QUEUE_BATCHES - 1);
}

sd3_status sd3i_relay_drain(struct relay *relay)
{
    pass_on(relay, 0);
    return relay->status;
}

void sd3i_relay_put_all(struct relay *relay, const sd3_event *events, size_t count)
{
    for (size_t taken; count > 0; events += taken, count -= taken) {
        relay_reserve(relay, 1);
        taken = min_u64(count, (size_t)(relay->end - relay->next));
        relay->next = mempcpy(relay->next, events, taken * sizeof *events);
    }
}

bool sd3i_relay_start_tape(struct relay *relay)
{
    if (relay->untaped)
        return false;
    relay->untaped = relay->next;
    relay->tape.count = 0;
    relay->has_whole_tape = true;
    return true;
}

bool sd3i_relay_stop_tape(struct relay *relay)
{
    if (relay->has_whole_tape)
        add_to_tape(relay);
    relay->untaped = NULL;
    return relay->has_whole_tape;
}

void sd3i_relay_play_tape(struct relay *relay, uint64_t times)
{
    for (; times > 0 && relay->tape.count > 0 && !relay->status; times--)
        sd3i_relay_put_all(relay, relay->tape.items, relay->tape.count);
}

static sd3_status equip(struct relay *relay, const sd3_options *options)
{
    bool may_have_runners = options->jobs > 1 && options->engine != SD3_ENGINE_PAIRWISE;
    size_t batches = may_have_runners ? RELAY_QUEUE_BATCHES : 1;
    relay->queue = sd3i_malloc(batches * RELAY_BATCH_EVENTS * sizeof *relay->queue);
    if (!relay->queue || !sd3i_choose_followers(relay->followers, options))
        return SD3_E_MEMORY;
    start_batch(relay);
    for (size_t i = 0; i < FOLLOWER_COUNT && may_have_runners; i++) {
        if (!relay->followers[i].method || relay->runner_count + 1 == options->jobs)
            continue;
        struct runner *runner = &relay->runners[relay->runner_count];
        *runner = (struct runner){relay, &relay->followers[i]};
        if (!sd3i_start_thread(&runner->thread, run, runner))
            return SD3_E_THREAD;
        relay->has_runner[i] = true;
        relay->runner_count++;
    }
    return SD3_OK;
}

sd3_status sd3i_relay_create(const sd3_options *options, struct relay **relay)
{
    *relay = sd3i_malloc(sizeof **relay);
    if (!*relay)
        return SD3_E_MEMORY;
    **relay = (struct relay){.account = sd3i_open_account,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_work = PTHREAD_COND_INITIALIZER,
                             .has_progress = PTHREAD_COND_INITIALIZER};
    sd3_status status = equip(*relay, options);
    if (status) {
        sd3i_relay_destroy(*relay);
        *relay = NULL;
    }
    return status;
}

void sd3i_relay_destroy(struct relay *relay)
{
    if (!relay)
        return;
    pthread_mutex_lock(&relay->lock);
    relay->stopping = true;
    pthread_cond_broadcast(&relay->has_work);
    pthread_mutex_unlock(&relay->lock);
    for (unsigned i = 0; i < relay->runner_count; i++)
        pthread_join(relay->runners[i].thread, NULL);
    for (size_t i = 0; i < FOLLOWER_COUNT; i++)
        sd3i_follower_destroy(&relay->followers[i]);
    sd3i_free(relay->tape.items);
    sd3i_free(relay->queue);
    sd3i_free(relay);
}
