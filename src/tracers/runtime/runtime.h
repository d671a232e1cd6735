/*
 * runtime.h - what instrumented code calls, and what the runtime's files share.
 *
 * One thread of one process is traced: the first to register a module. Every function here leaves
 * errno as it was, and does next to nothing unless sd3-run started the program.
 */
#ifndef SD3_RUNTIME_RUNTIME_H
#define SD3_RUNTIME_RUNTIME_H

#include "tracers/ring.h"

#include <sd3/status.h>

#include <stddef.h>

#define STATIC_TLS _Thread_local __attribute__((tls_model("initial-exec")))

SD3_API extern STATIC_TLS struct thread_state sd3rt_thread;

/* Sends a module's description, and returns the number of its first segment. */
SD3_API uint64_t sd3rt_register_module(uint32_t version, const uint64_t *description,
                                       uint64_t bytes);

/* Returns a cursor with room for a record. It is a dummy if the thread turns out to be untraced. */
SD3_API struct ring_cursor *sd3rt_make_room(void);

/* Runs the segment `leave` until only `depth` loops are open. Its operand is the work. */
SD3_API void sd3rt_unwind(uint64_t depth, uint64_t leave);

/* Precedes longjmp, and follows setjmp with its result. */
SD3_API void sd3rt_jump(void);
SD3_API void sd3rt_land(int64_t result);

/* Precedes _exit and exec. */
SD3_API void sd3rt_end_process(void);

struct traced_function {
    const void *body;
    const void *by_name; /* What the linker made of its name. */
};

SD3_API void sd3rt_add_functions(const struct traced_function *functions, uint64_t count);

/* Stores `callee` in `known` if calling it needs no event; otherwise runs the segment `hazard`. */
SD3_API void sd3rt_check_callee(const void *callee, const void *_Atomic *known, uint64_t hazard);

/* The bytes that library calls touch; see Extent in the plugin's library model. */
SD3_API uint64_t sd3rt_string_size(const char *text, uint64_t most);
SD3_API uint64_t sd3rt_compared_size(const char *text, const char *other, uint64_t most);
SD3_API uint64_t sd3rt_searched_size(const char *start, const char *found, uint64_t most);
SD3_API uint64_t sd3rt_block_size(void *block);

/* The ring, in any process that sd3-run started; otherwise NULL. */
extern struct ring *sd3i_ring;

/* Has no room, so that a thread or signal handler is noticed as it makes its first event. */
extern struct ring_cursor sd3i_unnoticed;
extern STATIC_TLS enum gap sd3i_gap_if_noticed;

static inline bool is_tracing(void)
{
    return sd3i_ring && sd3rt_thread.cursor == &sd3i_ring->cursor;
}

static inline void report_gap(enum gap gap)
{
    if (sd3i_ring)
        sd3i_ring->gaps |= gap;
}

/* Makes the calling thread the ring's writer. False if another process is. */
bool sd3i_claim_ring(void);
void sd3i_write_record(const uint64_t *words, size_t count);
void sd3i_inspect_allocator(void);

#endif
