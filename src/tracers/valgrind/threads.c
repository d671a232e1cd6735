/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says which thread the records belong to, and where its stack is. */
#include "tool.h"

#include <pub_tool_rangemap.h>

struct thread {
    bool has_started;
    uint64_t number;
    Addr stack;
    SizeT stack_size;
};

static struct thread *threads; /* By Valgrind's id, which it reuses. */
static ThreadId current = VG_INVALID_THREADID;
static uint64_t started_count, ended_count;
/* The start of the stack that an address is in, or 0. `clone` is told only of the top. */
static RangeMap *stacks;

void note_stack(Addr start, SizeT size)
{
    if (size && start + size > start)
        VG_(bindRangeMap)(stacks, start, start + size - 1, start);
}

bool is_last_thread(void)
{
    return started_count - ended_count == 1;
}

static struct thread start_thread(ThreadId id)
{
    if (started_count == 0) {
        SizeT size = VG_(thread_get_stack_size)(id);
        return (struct thread){true, started_count++, VG_(thread_get_stack_max)(id) + 1 - size,
                               size};
    }
    Addr top = VG_(get_SP)(id);
    UWord first, last, start;
    VG_(lookupRangeMap)(&first, &last, &start, stacks, top - 1);
    return (struct thread){true, started_count++, start ? first : top, start ? top - first : 0};
}

static void switch_to(ThreadId id)
{
    if (id == current)
        return;
    struct thread *thread = &threads[id];
    if (!thread->has_started)
        *thread = start_thread(id);
    current = id;
    write_record((uint64_t[]){MACHINE_THREAD, thread->number, thread->stack, thread->stack_size},
                 4);
}

void send_event(const uint64_t *words, size_t count)
{
    ThreadId id = VG_(get_running_tid)();
    if (!threads || !threads[id].has_started)
        return;
    switch_to(id);
    write_record(words, count);
}

void send_range(enum machine_record kind, Addr address, SizeT size)
{
    if (size)
        send_event((uint64_t[]){kind, address, size}, 3);
}

static void on_running(ThreadId id, ULong blocks_so_far)
{
    (void)blocks_so_far;
    switch_to(id);
}

static void on_end(ThreadId id)
{
    if (!threads[id].has_started)
        return;
    switch_to(id);
    write_record((uint64_t[]){MACHINE_THREAD_END}, 1);
    threads[id].has_started = false;
    current = VG_INVALID_THREADID;
    ended_count++;
}

static void on_handler_return(ThreadId id, Int signal)
{
    (void)signal;
    switch_to(id);
    write_record((uint64_t[]){MACHINE_SIGNAL}, 1);
}

static void on_handler(ThreadId id, Int signal, Bool has_own_stack)
{
    (void)has_own_stack;
    on_handler_return(id, signal);
}

void watch_threads(void)
{
    threads = VG_(calloc)("sd3.threads", VG_N_THREADS, sizeof *threads);
    stacks = VG_(newRangeMap)(VG_(malloc), "sd3.stacks", VG_(free), 0);
    VG_(track_start_client_code)(on_running);
    VG_(track_pre_thread_ll_exit)(on_end);
    VG_(track_pre_deliver_signal)(on_handler);
    VG_(track_post_deliver_signal)(on_handler_return);
}
