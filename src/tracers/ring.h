/*
 * ring.h - the memory that a traced program shares with the analyzer.
 *
 * The program fills chunks in turn and publishes each; the analyzer copies a chunk and releases
 * it. Each side sleeps on a futex when it has nothing to do. The cursor is shared too, so that the
 * analyzer can read the unpublished records of a program that has ended in any way at all.
 */
#ifndef SD3_TRACERS_RING_H
#define SD3_TRACERS_RING_H

#include "tracers/protocol.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The environment variable that holds a path to the ring. */
#define RING_VARIABLE "SD3_RING"
#define RING_MAGIC (UINT64_C(0x73643372696e6700) + PROTOCOL_VERSION)

enum {
    RING_CHUNKS = 32,
    CHUNK_WORDS = 8192,
    CHUNK_LIMIT = CHUNK_WORDS - MAX_RECORD_WORDS, /* Records start below this. */
    CACHE_LINE = 64
};

/* Why events are missing. */
enum gap {
    GAP_THREAD = 1 << 0,
    GAP_SIGNAL_HANDLER = 1 << 1,
    GAP_PROCESS = 1 << 2,
    GAP_ALLOCATOR = 1 << 3,
    GAP_NESTING = 1 << 4,
    GAP_VERSION = 1 << 5
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the cursor needs a line to itself. */
struct ring {
    uint64_t magic;
    pthread_mutex_t analyzer_alive; /* Robust, and held for as long as the analyzer reads. */
    _Atomic pid_t owner;            /* The one process that writes, or 0. */
    atomic_bool finished;           /* The owner ended in good order. */
    atomic_uint gaps;
    uint64_t next_segment;

    alignas(CACHE_LINE) struct ring_cursor cursor; /* In the owner's address space. */

    alignas(CACHE_LINE) atomic_uint published; /* Chunks so far; it wraps. */
    atomic_uint doorbell;                      /* The analyzer sleeps on this. */
    atomic_bool analyzer_sleeps;
    atomic_uint released; /* The owner sleeps on this. */
    atomic_bool owner_sleeps;
    volatile uint32_t lengths[RING_CHUNKS];

    alignas(CACHE_LINE) uint64_t chunks[RING_CHUNKS][CHUNK_WORDS];
};

/* The words written to the chunk that is not yet published. Not validated. */
static inline uint64_t ring_unpublished_words(const struct ring *ring)
{
    uintptr_t next = (uintptr_t)ring->cursor.next;
    uintptr_t limit = (uintptr_t)ring->cursor.limit;
    return next && limit ? (next + CHUNK_LIMIT * sizeof(uint64_t) - limit) / sizeof(uint64_t) : 0;
}

static inline void futex_wait(atomic_uint *word, unsigned seen, const struct timespec *timeout)
{
    syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout, NULL, 0);
}

static inline void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static inline void ring_wake_analyzer(struct ring *ring)
{
    ring->doorbell++;
    futex_wake(&ring->doorbell);
}

#endif
