/*
 * Counters and calls. Each thread keeps its open calls, since the analyzer must be told of those
 * that a throw or a jump leaves, and of those that began while the thread was paused.
 */
#include "runtime.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 512
};

struct open_call {
    uint32_t segments;
    uint32_t depth; /* The loops around it. */
};

/* Mapped, since the program may have its own malloc. */
static STATIC_TLS struct open_call *open_calls;
static STATIC_TLS size_t capacity;

uint32_t sd3rt_is_detailed(void)
{
    return sd3i_ring && (sd3i_ring->mode & RUN_DETAILED);
}

/* A handler that makes nothing but details leaves the profile complete. */
static bool is_heard(void)
{
    return !sd3i_in_signal_handler && is_tracing();
}

static bool grow(void)
{
    int saved_errno = errno;
    size_t wanted = capacity ? 2 * capacity : FIRST_CAPACITY, each = sizeof *open_calls;
    void *memory = capacity ? mremap(open_calls, capacity * each, wanted * each, MREMAP_MAYMOVE)
                            : mmap(NULL, wanted * each, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (memory == MAP_FAILED) {
        report_gap(GAP_ADDRESS_SPACE);
        return false;
    }
    open_calls = memory;
    capacity = wanted;
    return true;
}

void sd3i_forget_calls(void)
{
    if (capacity)
        munmap(open_calls, capacity * sizeof *open_calls);
    capacity = sd3rt_thread.calls = 0;
}

void sd3rt_adopt_call(uint64_t segments)
{
    if (!sd3i_in_signal_handler && (sd3rt_thread.calls < capacity || grow()))
        open_calls[sd3rt_thread.calls++] =
            (struct open_call){(uint32_t)segments, (uint32_t)sd3rt_thread.depth};
}

void sd3rt_call(uint64_t segments)
{
    if (is_heard())
        sd3i_send_work_with(segments + CALL_BEGINS);
    sd3rt_adopt_call(segments);
}

/* Later calls are still open if untraced code caught what they threw. */
void sd3rt_return(uint64_t segments)
{
    if (sd3i_in_signal_handler)
        return;
    if (is_tracing())
        sd3i_send_work_with(segments + CALL_RETURNS);
    while (sd3rt_thread.calls && open_calls[--sd3rt_thread.calls].segments != segments)
        continue;
}

void sd3rt_inlined(uint64_t segment)
{
    if (is_heard())
        sd3rt_run_segment(segment);
}

void sd3rt_index(uint64_t segment, uint64_t start, uint64_t step)
{
    if (is_heard())
        sd3i_write_record((const uint64_t[]){segment, start, step}, 3);
}

/* The end of a loop has unwound the calls in it. */
void sd3i_unwind_calls(uint64_t count)
{
    while (sd3rt_thread.calls > count) {
        struct open_call call = open_calls[--sd3rt_thread.calls];
        if (call.depth <= sd3rt_thread.depth && is_heard())
            sd3i_send_work_with(call.segments + CALL_UNWINDS);
    }
}

static void send_without_work(uint64_t segment)
{
    sd3i_write_record((const uint64_t[]){segment, 0}, 2);
}

void sd3i_suspend_calls(void)
{
    for (uint64_t i = sd3rt_thread.calls; i > 0; i--)
        send_without_work(open_calls[i - 1].segments + CALL_UNWINDS);
}

uint64_t sd3i_resume_calls(uint64_t first, uint64_t depth)
{
    for (; first < sd3rt_thread.calls && open_calls[first].depth <= depth; first++)
        send_without_work(open_calls[first].segments + CALL_BEGINS);
    return first;
}
