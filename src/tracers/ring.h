/*
 * ring.h - the memory that a traced program shares with the analyzer.
 *
 * Each thread of each traced process writes a stream of its own. It fills the stream's chunks in
 * turn and publishes each; the analyzer copies a chunk and releases it. Each side sleeps on a futex
 * when it has nothing to do. The cursor is shared too, so that the analyzer can read the
 * unpublished records of a thread that has ended in any way at all.
 *
 * Writers never wait for each other, and the analyzer never waits for any one of them.
 */
#ifndef SD3_TRACERS_RING_H
#define SD3_TRACERS_RING_H

#include "tracers/gates.h"
#include "tracers/protocol.h"

#include <limits.h>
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
#define TOOL_NAME "sd3"
#define TOOL_RING_OPTION "--ring="
#define RING_MAGIC (UINT64_C(0x73643372696e6700) + PROTOCOL_VERSION)

enum {
    RING_STREAMS = 2048,
    /* The first streams are deep, so that their writers seldom sleep. Unused pages cost nothing. */
    DEEP_STREAMS = 16,
    MACHINE_STREAM = DEEP_STREAMS - 1, /* The Valgrind tool's, if it runs. */
    DEEP_CHUNKS = 32,
    SHALLOW_CHUNKS = 2,
    RING_CHUNKS = DEEP_STREAMS * DEEP_CHUNKS + (RING_STREAMS - DEEP_STREAMS) * SHALLOW_CHUNKS,
    CHUNK_WORDS = 8192,
    CHUNK_LIMIT = CHUNK_WORDS - MAX_RECORD_WORDS, /* Records start below this. */
    CACHE_LINE = 64,
    BETWEEN_CHECKS = 200000000, /* Nanoseconds that a side sleeps before it looks for trouble. */
    MOST_GATED_SEGMENTS = 1 << 26,
    /* Context 0 is none, and then come the streams' roots. */
    FIRST_LOOP_CONTEXT = 1 + RING_STREAMS,
    MOST_CONTEXTS = 1 << 18
};

/* What the analyzer asks of the run, as bits. With none, all but the details is watched. */
enum run_mode {
    RUN_FOCUSED = 1 << 0, /* Only the chosen loops are. */
    RUN_STOPPED = 1 << 1, /* Nothing is, until the program starts the analysis. */
    RUN_SURVEY = 1 << 2,  /* Nothing is, but loops are counted. */
    RUN_DETAILED = 1 << 3 /* Counters and calls are sent too. */
};

/* Why events are missing. */
enum gap {
    GAP_THREADS = 1 << 0,
    GAP_SIGNAL_HANDLER = 1 << 1,
    GAP_CLONE = 1 << 2,
    GAP_ALLOCATOR = 1 << 3,
    GAP_NESTING = 1 << 4,
    GAP_VERSION = 1 << 5,
    GAP_CUT_SHORT = 1 << 6,
    GAP_OUTLIVED = 1 << 7,
    GAP_ADDRESS_SPACE = 1 << 8,
    GAP_CONTEXTS = 1 << 9,
    GAP_DEPTH = 1 << 10,
    GAP_OVERWRITTEN = 1 << 11 /* Any higher bit says so too. */
};

enum stream_state {
    STREAM_FREE,
    STREAM_CLAIMED, /* A writer is setting it up. */
    STREAM_OPEN     /* Until its writer has ended and the analyzer has read it all. */
};

/* Stream 0 is kept for the thread that starts a program, and is thread 0 of the profile. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the cursor needs a line to itself. */
struct stream {
    alignas(CACHE_LINE) struct ring_cursor cursor; /* In the writer's address space. */

    alignas(CACHE_LINE) atomic_uint state;
    atomic_uint published; /* Chunks so far; it wraps. */
    atomic_uint released;  /* The writer sleeps on this. */
    atomic_bool writer_sleeps;
    /* The analyzer's answer to the latest description, or 0. The writer sleeps on this too. */
    atomic_uint first_segment;
    pthread_mutex_t writer_alive;

    pid_t process;
    uint32_t ticket;          /* Counts the other streams from 1, in the order of their claims. */
    uint64_t inherited_loops; /* Open in the parent when it forked. */
    /* A jump that lands in untraced code leaves loops open, and later events go to the wrong ones.
     */
    uint64_t jumps_not_landed;
    atomic_bool thread_finished; /* Either one means that the writer ends in good order. */
    atomic_bool process_finished;
    volatile uint32_t lengths[DEEP_CHUNKS];
};

/* What the Valgrind tool and sd3-run tell each other, besides records. */
struct tool_news {
    atomic_bool is_dismissed; /* Its records are no longer wanted. */
    atomic_bool has_forked;
    atomic_bool has_replaced_itself;
    uint64_t unknown_instruction; /* The address at which it gave up, or 0. */
    char its_file[NAME_MAX + 1];
};

struct ring {
    uint64_t magic;
    pthread_mutex_t analyzer_alive;
    atomic_uint gaps;
    atomic_uint tickets;
    atomic_uint unborn;       /* Children that are being forked, and have no stream yet. */
    atomic_uint streams_used; /* None from here on has been claimed. */
    atomic_uint freed;        /* Streams so far. Threads that want one sleep on this. */
    atomic_uint doorbell;     /* The analyzer sleeps on this. */
    atomic_bool analyzer_sleeps;
    uint32_t mode;
    atomic_uint contexts_used; /* From FIRST_LOOP_CONTEXT on. */
    struct tool_news tool;

    struct stream streams[RING_STREAMS];
    uint64_t chunks[RING_CHUNKS][CHUNK_WORDS];
    /* A bit for each segment: set, before its module is answered, if it begins a chosen loop. */
    uint8_t chosen[MOST_GATED_SEGMENTS / CHAR_BIT];
    struct loop_context contexts[MOST_CONTEXTS]; /* Each has one writer: its root's stream. */
};

static inline unsigned stream_depth(const struct ring *ring, const struct stream *stream)
{
    return stream < ring->streams + DEEP_STREAMS ? DEEP_CHUNKS : SHALLOW_CHUNKS;
}

/* Where a stream keeps the chunk that it publishes after `count` others. */
static inline uint64_t *stream_chunk(struct ring *ring, const struct stream *stream, unsigned count)
{
    size_t index = (size_t)(stream - ring->streams);
    size_t deep = index < DEEP_STREAMS ? index : DEEP_STREAMS;
    return ring->chunks[deep * DEEP_CHUNKS + (index - deep) * SHALLOW_CHUNKS +
                        count % stream_depth(ring, stream)];
}

/* The words written to the chunk that is not yet published. Not validated. */
static inline uint64_t stream_unpublished_words(const struct stream *stream)
{
    uintptr_t next = (uintptr_t)stream->cursor.next;
    uintptr_t limit = (uintptr_t)stream->cursor.limit;
    return next && limit ? (next + CHUNK_LIMIT * sizeof(uint64_t) - limit) / sizeof(uint64_t) : 0;
}

/* Takes a robust mutex, which the kernel releases when the thread exits, is killed or execs. */
static inline void hold_while_alive(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_lock(mutex);
}

/* Reads the futex itself: trying the lock would follow pointers that the other side can spoil. */
static inline bool is_held(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_SEQ_CST) & FUTEX_TID_MASK;
}

/* Unlocking would follow those pointers too. The mutex must stay mapped, and is of no more use. */
static inline void let_go(pthread_mutex_t *mutex)
{
    __atomic_store_n(&mutex->__data.__lock, 0, __ATOMIC_SEQ_CST);
}

static inline void futex_wait(atomic_uint *word, unsigned seen, const struct timespec *timeout)
{
    syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout, NULL, 0);
}

static inline void futex_wake(atomic_uint *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static inline void ring_wake_analyzer(struct ring *ring)
{
    ring->doorbell++;
    futex_wake(&ring->doorbell);
}

#endif
