/*
 * runtime.h - what instrumented code calls, and what the runtime's files share.
 *
 * A thread claims a stream as it makes its first event. Every function here leaves errno as it was,
 * and does next to nothing unless sd3-run started the program.
 */
#ifndef SD3_RUNTIME_RUNTIME_H
#define SD3_RUNTIME_RUNTIME_H

#include "tracers/ring_writer.h"

#include <sd3/status.h>

#include <stdarg.h>
#include <stddef.h>

#define STATIC_TLS _Thread_local __attribute__((tls_model("initial-exec")))

SD3_API extern STATIC_TLS struct thread_state sd3rt_thread;

/* Sends a module's description, and returns the number of its first segment. */
SD3_API uint64_t sd3rt_register_module(uint32_t version, const uint64_t *description,
                                       uint64_t bytes);

/* Returns a cursor with room for a record. It is a dummy if the thread turns out to be untraced. */
SD3_API struct ring_cursor *sd3rt_make_room(void);

/* Runs the segment `leave` until only `depth` loops are open. Its operand is the work. Then unwinds
   all but so many `calls`. */
SD3_API void sd3rt_unwind(uint64_t depth, uint64_t leave, uint64_t calls);

/* Whether the run wants details. A module calls the next five only if it does. */
SD3_API uint32_t sd3rt_is_detailed(void);
/* These three take the first of a call's segments. An adopted call has been begun inline. */
SD3_API void sd3rt_call(uint64_t segments);
SD3_API void sd3rt_adopt_call(uint64_t segments);
SD3_API void sd3rt_return(uint64_t segments);
/* Runs a segment of inlined calls, which has no operands. */
SD3_API void sd3rt_inlined(uint64_t segment);
SD3_API void sd3rt_index(uint64_t segment, uint64_t start, uint64_t step);

SD3_API void sd3rt_add_gates(struct gate_table *table, uint64_t first_segment);
SD3_API void sd3rt_remove_gates(struct gate_table *table);

/* What instrumented code calls at an armed gate. The results are of enum gate_answer. */
SD3_API uint32_t sd3rt_enter_loop(struct loop_gate *gate, uint64_t work_before);
SD3_API void sd3rt_leave_loop(struct loop_gate *gate, uint64_t work_before, uint64_t iterations,
                              uint64_t work);
SD3_API uint32_t sd3rt_enter_nest(const struct nested_loop *loops, uint64_t loop_count,
                                  uint64_t work_before);
SD3_API void sd3rt_leave_nest(void);

/* Between these, a paused thread writes records. The second takes the result of the first. */
SD3_API uint32_t sd3rt_wake(void);
SD3_API void sd3rt_doze(uint32_t was_paused);

/* The targets of <sd3/control.h>. */
SD3_API void sd3rt_start(void);
SD3_API void sd3rt_stop(void);

/* Precedes longjmp, and follows setjmp with its result. */
SD3_API void sd3rt_jump(void);
SD3_API void sd3rt_land(int64_t result);

/* Precedes _exit. The loop that it is written in has already been closed. */
SD3_API void sd3rt_end_process(uint32_t has_left_loop);

/* Precedes fork, and follows it with its result. */
SD3_API void sd3rt_expect_child(void);
SD3_API void sd3rt_forked(int64_t result);

/* The same for vfork. Its child may only exec or exit, and runs untraced until then. */
SD3_API void sd3rt_lend_thread(void);
SD3_API void sd3rt_vforked(int64_t result);

/* Precedes exec with 1, and follows it with 0. */
SD3_API void sd3rt_replace_process(uint32_t is_leaving);

/* Runs a segment that has no operands. */
SD3_API void sd3rt_run_segment(uint64_t segment);

/* Says that a probe's site has run, and if it could, sets `was_sent`. */
SD3_API void sd3rt_reach(uint64_t segment, atomic_bool *was_sent);

/* Whether another process may be using some of this one's memory. */
SD3_API extern atomic_bool sd3rt_shares_memory;
SD3_API void sd3rt_share_memory(uint32_t is_shared);

/* Whether some module may read an errno that another iteration or an earlier loop has set. */
SD3_API extern atomic_bool sd3rt_errno_is_read;
SD3_API void sd3rt_watch_errno(void);

struct traced_function {
    const void *body;
    const void *by_name;  /* What the linker made of its name. */
    const void *original; /* The library function that it stands in for, if any. */
};

SD3_API void sd3rt_add_functions(const struct traced_function *functions, uint64_t count);
SD3_API void sd3rt_remove_functions(const struct traced_function *functions, uint64_t count);

/* Changes when functions are removed, in bits that no address has. */
SD3_API extern _Atomic uintptr_t sd3rt_code_epoch;

/* Returns what to call. If `callee` needs no event, stores it in `known`, plus the epoch. Otherwise
   runs the segment `hazard`, unless it may redirect the call and has a stand-in. */
SD3_API const void *sd3rt_check_callee(const void *callee, _Atomic uintptr_t *known,
                                       uint64_t hazard, uint32_t may_redirect);

/* Follows a printf format through its arguments. `segments` is the first of the lent segments. */
SD3_API void sd3rt_format(uint64_t segments, const char *format, ...);
SD3_API void sd3rt_format_list(uint64_t segments, const char *format, va_list arguments);

SD3_API void sd3rt_pool_alloc(void *block, size_t size);
SD3_API void sd3rt_pool_free(void *block, size_t size);

/* The bytes that library calls touch; see Extent in the plugin's library model. */
SD3_API uint64_t sd3rt_string_size(const char *text, uint64_t most);
SD3_API uint64_t sd3rt_compared_size(const char *text, const char *other, uint64_t most);
SD3_API uint64_t sd3rt_searched_size(const char *start, const char *found, uint64_t most);
SD3_API uint64_t sd3rt_matched_size(const char *start, const char *found, const char *part);
SD3_API uint64_t sd3rt_number_size(const char *text);
/* What was read to find a token, and whether the byte before `rest` was overwritten to end it. */
SD3_API uint64_t sd3rt_token_size(const char *start, const char *token);
SD3_API uint64_t sd3rt_cut_size(const char *token, const char *rest);
SD3_API uint64_t sd3rt_block_size(void *block);

/* The bytes that `delete` frees unseen, and the header of the red-black tree that has a node. */
SD3_API uint64_t sd3rt_deleted_size(void *block);
SD3_API const void *sd3rt_tree_header(const void *start);

/* From the pointer at `table` to the one `step` bytes on, which need not exist. 0 if that one is
   not read, as when `table` is NULL or `last` is 0. */
SD3_API uint64_t sd3rt_guess_row_spacing(const void *table, uint64_t step, uint64_t last);

/* Whether a table's pointers are spaced as its axes say. True if `table` is NULL. */
SD3_API uint32_t sd3rt_are_rows_even(const void *table, const struct table_axis *axes,
                                     uint32_t rank);

struct fortran_descriptor;
SD3_API uint64_t sd3rt_descriptor_size(const struct fortran_descriptor *array);
SD3_API uint64_t sd3rt_array_size(const struct fortran_descriptor *array);
/* A hash of its address and bounds. */
SD3_API uint64_t sd3rt_array_layout(const struct fortran_descriptor *array);
/* Whether its elements have allocatable components, or procedures that the runtime calls. */
SD3_API uint64_t sd3rt_has_deep_elements(const struct fortran_descriptor *array);
/* Runs the lent segment `kind` on each contiguous piece. */
SD3_API void sd3rt_array_elements(uint64_t segments, uint64_t kind,
                                  const struct fortran_descriptor *array);

/* The ring, in any process that sd3-run started; otherwise NULL. */
extern struct ring *sd3i_ring;

/* Has no room, so that a thread or signal handler is noticed as it makes its first event. */
extern struct ring_cursor sd3i_unnoticed;
extern STATIC_TLS bool sd3i_in_signal_handler;

/* The stream of a thread that is not watched for now, and so has no cursor. */
extern STATIC_TLS struct stream *sd3i_paused;

/* The innermost context of a thread that a survey is counting; otherwise NULL. */
extern STATIC_TLS struct loop_context *sd3i_context;

void sd3i_prepare_gates(const struct ring *ring);
/* Pauses or resumes the calling thread, as the process's orders and its own open loops demand. */
void sd3i_follow_orders(void);
/* Leaves the gates of the loops that a jump has left. */
void sd3i_unwind_gates(uint64_t depth);
void sd3i_close_itinerary(void);
/* In a survey, counts the work that has not been sent. */
void sd3i_count_work(void);

/* Unwinds the open calls past the first `count`, once the loops inside them have been closed. */
void sd3i_unwind_calls(uint64_t count);
/* Tells the analyzer that no open call will be heard of, once all loops have been closed. */
void sd3i_suspend_calls(void);
/* Begins the open calls again, from the `first` to the last that is inside at most `depth` loops.
   Returns the next. */
uint64_t sd3i_resume_calls(uint64_t first, uint64_t depth);
void sd3i_forget_calls(void);

/* Looks for the ring, the first time that it is called. */
void sd3i_attach(void);

/* Gives the calling thread a stream, or else no cursor. */
void sd3i_notice_thread(void);

static inline bool is_tracing(void)
{
    if (sd3rt_thread.cursor == &sd3i_unnoticed)
        sd3i_notice_thread();
    return sd3rt_thread.cursor;
}

/* Of a thread that is being traced. */
static inline struct stream *own_stream(void)
{
    return (struct stream *)sd3rt_thread.cursor;
}

static inline void report_gap(enum gap gap)
{
    if (sd3i_ring)
        sd3i_ring->gaps |= gap;
}

/* Opens a stream for the calling thread. NULL if there is none to be had. */
struct stream *sd3i_claim_stream(bool starts_program, uint64_t inherited_loops);

void sd3i_write_record(const uint64_t *words, size_t count);

static inline void run_range(uint64_t segment, const void *address, uint64_t size)
{
    sd3i_write_record((const uint64_t[]){segment, (uintptr_t)address, size}, 3);
}

/* Writes a record whose one operand is the work that has not been sent. */
void sd3i_send_work_with(uint64_t segment);
void sd3i_inspect_allocator(void);
bool sd3i_is_traced(const void *function);
/* Whether it is a virtual function of libstdc++ that only returns an exception's message. */
bool sd3i_only_describes_error(const void *function);
void sd3i_guard_functions_from_fork(void);

#endif
