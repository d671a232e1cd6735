/* The program's end of the ring. */
#include "runtime.h"

#include <errno.h>
#include <string.h>

struct ring *sd3i_ring;
struct ring_cursor sd3i_unnoticed;
STATIC_TLS bool sd3i_in_signal_handler;
STATIC_TLS struct thread_state sd3rt_thread = {.cursor = &sd3i_unnoticed};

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
    if (!is_tracing())
        return stop_tracing();
    struct stream *stream = own_stream();
    /* A child made without fork handlers still has its parent's cursor. */
    if (stream->process != getpid()) {
        report_gap(GAP_CLONE);
        return stop_tracing();
    }
    int saved_errno = errno;
    bool has_room =
        stream->cursor.next < stream->cursor.limit || stream_start_next_chunk(sd3i_ring, stream);
    errno = saved_errno;
    return has_room ? &stream->cursor : stop_tracing();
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

void sd3rt_run_segment(uint64_t segment)
{
    sd3i_write_record(&segment, 1);
}

void sd3rt_reach(uint64_t segment, atomic_bool *was_sent)
{
    sd3i_write_record((const uint64_t[]){RECORD_REACHED, segment}, 2);
    if (sd3rt_thread.cursor)
        atomic_store_explicit(was_sent, true, memory_order_relaxed);
}

void sd3i_send_work_with(uint64_t segment)
{
    sd3i_write_record((const uint64_t[]){segment, sd3rt_thread.work}, 2);
    sd3rt_thread.work = 0;
}
