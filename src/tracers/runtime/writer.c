/* The program's end of the ring. */
#include "runtime.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

struct ring *sd3i_ring;
struct ring_cursor sd3i_unnoticed;
STATIC_TLS enum gap sd3i_gap_if_noticed = GAP_THREAD;
STATIC_TLS struct thread_state sd3rt_thread = {.cursor = &sd3i_unnoticed};

static bool is_analyzer_alive(struct ring *ring)
{
    int status = pthread_mutex_trylock(&ring->analyzer_alive);
    if (status == 0 || status == EOWNERDEAD)
        pthread_mutex_unlock(&ring->analyzer_alive);
    return status == EBUSY;
}

static bool wait_for_free_chunk(struct ring *ring)
{
    const struct timespec between_checks = {.tv_nsec = 200000000};
    while (ring->published - ring->released >= RING_CHUNKS) {
        if (!is_analyzer_alive(ring))
            return false;
        ring->owner_sleeps = true;
        unsigned released = ring->released;
        if (ring->published - released >= RING_CHUNKS)
            futex_wait(&ring->released, released, &between_checks);
        ring->owner_sleeps = false;
    }
    return true;
}

/* The cursor is empty in between, so that the program may be killed at any point. */
static bool start_next_chunk(struct ring *ring)
{
    uint64_t length = ring_unpublished_words(ring);
    ring->cursor.limit = NULL;
    ring->cursor.next = NULL;
    if (length) {
        ring->lengths[ring->published % RING_CHUNKS] = (uint32_t)length;
        ring->published++;
        /* Waking is a system call, so let some chunks gather first. */
        if (ring->analyzer_sleeps && ring->published - ring->released >= RING_CHUNKS / 8) {
            ring->analyzer_sleeps = false;
            ring_wake_analyzer(ring);
        }
    }
    if (!wait_for_free_chunk(ring))
        return false;
    uint64_t *chunk = ring->chunks[ring->published % RING_CHUNKS];
    ring->cursor.next = chunk;
    ring->cursor.limit = chunk + CHUNK_LIMIT;
    return true;
}

/* The record under way still needs somewhere to go. */
static struct ring_cursor *stop_tracing(void)
{
    static uint64_t unread[MAX_RECORD_WORDS];
    static STATIC_TLS struct ring_cursor dummy;
    sd3rt_thread.cursor = NULL;
    dummy.next = unread;
    return &dummy;
}

struct ring_cursor *sd3rt_make_room(void)
{
    if (!is_tracing()) {
        report_gap(sd3i_gap_if_noticed);
        return stop_tracing();
    }
    int saved_errno = errno;
    /* A child made without fork handlers, as by clone, still has its parent's cursor. */
    bool is_owner = sd3i_ring->owner == getpid();
    bool has_room = is_owner && start_next_chunk(sd3i_ring);
    errno = saved_errno;
    if (!is_owner)
        report_gap(GAP_PROCESS);
    return has_room ? &sd3i_ring->cursor : stop_tracing();
}

void sd3i_write_record(const uint64_t *words, size_t count)
{
    struct ring_cursor *cursor = sd3rt_thread.cursor;
    if (!cursor)
        return;
    if (cursor->next >= cursor->limit)
        cursor = sd3rt_make_room();
    memcpy(cursor->next, words, count * sizeof *words);
    atomic_signal_fence(memory_order_release);
    cursor->next += count;
}

/* After exec, or after an earlier program has ended, the ring passes on. */
bool sd3i_claim_ring(void)
{
    struct ring *ring = sd3i_ring;
    pid_t owner = ring->owner;
    bool is_free = owner == 0 || owner == getpid() || (kill(owner, 0) != 0 && errno == ESRCH);
    if (!is_free || !atomic_compare_exchange_strong(&ring->owner, &owner, getpid()))
        return false;
    if (owner && !atomic_exchange(&ring->finished, false))
        report_gap(GAP_PROCESS);
    if (!start_next_chunk(ring))
        return false;
    sd3rt_thread.cursor = &ring->cursor;
    if (owner)
        sd3i_write_record((const uint64_t[]){RECORD_NEW_PROCESS}, 1);
    return true;
}
