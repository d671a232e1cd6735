/* The start and the end of traced processes and of their threads. */
#include "runtime.h"

#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static pthread_key_t thread_end;
static atomic_bool has_finished;
static pid_t process;
static bool is_forked;
static STATIC_TLS struct thread_state lender;
static STATIC_TLS struct stream *paused_lender;
static STATIC_TLS uint64_t inherited_loops;

static struct ring *map_front(int file, size_t size)
{
    struct ring *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (ring == MAP_FAILED)
        return NULL;
    if (ring->magic == RING_MAGIC)
        return ring;
    munmap(ring, size);
    return NULL;
}

/* A process that lacks the address space for the whole ring can still say so. */
static struct ring *map_or_report(int file)
{
    struct ring *ring = map_front(file, sizeof *ring);
    struct ring *header = ring ? NULL : map_front(file, offsetof(struct ring, streams));
    if (header) {
        header->gaps |= GAP_ADDRESS_SPACE;
        munmap(header, offsetof(struct ring, streams));
    }
    return ring;
}

static struct ring *map_ring(void)
{
    const char *path = secure_getenv(RING_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    struct stat status;
    bool fits = fstat(file, &status) == 0 && status.st_size == sizeof(struct ring);
    struct ring *ring = fits ? map_or_report(file) : NULL;
    close(file);
    return ring;
}

static void open_stream(bool starts_program)
{
    sd3rt_thread.cursor = NULL;
    struct stream *stream = sd3i_claim_stream(starts_program, inherited_loops);
    if (!stream)
        return;
    sd3rt_thread.cursor = &stream->cursor;
    if (has_finished)
        stream->process_finished = true;
    pthread_setspecific(thread_end, stream);
    sd3i_follow_orders();
}

void sd3i_notice_thread(void)
{
    int saved_errno = errno;
    sd3rt_thread.cursor = NULL;
    if (sd3i_in_signal_handler)
        report_gap(GAP_SIGNAL_HANDLER);
    else if (sd3i_ring)
        open_stream(false);
    errno = saved_errno;
}

static bool has_stream(void)
{
    return sd3rt_thread.cursor && sd3rt_thread.cursor != &sd3i_unnoticed;
}

/* The stream stays open for what later destructors do. */
static void finish_thread(void *unused)
{
    (void)unused;
    sd3i_count_work();
    sd3i_close_itinerary();
    sd3i_forget_calls();
    if (sd3i_paused)
        sd3i_paused->thread_finished = true;
    if (!has_stream())
        return;
    own_stream()->thread_finished = true;
    sd3i_send_work_with(RECORD_WORK);
}

static void before_fork(void)
{
    sd3rt_shares_memory = true;
}

static void start_child(void)
{
    process = getpid();
    is_forked = true;
    has_finished = false;
    inherited_loops = sd3rt_thread.depth;
    sd3rt_thread.cursor = &sd3i_unnoticed;
    sd3rt_thread.work = 0;
    sd3i_paused = NULL;
    sd3i_close_itinerary();
}

/* If the parent ends at once, the analyzer still knows that there was more to come. */
void sd3rt_expect_child(void)
{
    if (sd3i_ring)
        sd3i_ring->unborn++;
}

void sd3rt_forked(int64_t result)
{
    if (!sd3i_ring || result > 0)
        return;
    if (sd3rt_thread.cursor == &sd3i_unnoticed)
        sd3i_notice_thread();
    sd3i_ring->unborn--;
}

void sd3rt_lend_thread(void)
{
    lender = sd3rt_thread;
    paused_lender = sd3i_paused;
    sd3i_paused = NULL;
    sd3rt_thread.cursor = NULL;
}

void sd3rt_vforked(int64_t result)
{
    if (result == 0)
        return;
    sd3rt_thread = lender;
    sd3i_paused = paused_lender;
}

static void attach(void)
{
    struct ring *ring = map_ring();
    if (!ring || pthread_key_create(&thread_end, finish_thread) != 0)
        return;
    madvise(ring, sizeof *ring, MADV_DONTDUMP);
    sd3i_inspect_allocator();
    sd3i_guard_functions_from_fork();
    sd3i_prepare_gates(ring);
    pthread_atfork(before_fork, NULL, start_child);
    process = getpid();
    sd3i_ring = ring;
    open_stream(true);
}

void sd3i_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
}

/* The end of a process is an orderly end for all its threads, wherever they have got to. */
static void set_finished(bool finished)
{
    /* A child of vfork has only borrowed its parent's memory. */
    if (!sd3i_ring || getpid() != process)
        return;
    if (sd3i_paused)
        sd3i_count_work();
    if (has_stream())
        sd3i_send_work_with(RECORD_WORK);
    has_finished = finished;
    struct stream *end = sd3i_ring->streams + min_u64(sd3i_ring->streams_used, RING_STREAMS);
    for (struct stream *stream = sd3i_ring->streams; stream < end; stream++)
        if (stream->state == STREAM_OPEN && is_held(&stream->writer_alive) &&
            stream->process == process)
            stream->process_finished = finished;
}

/* The runtime is loaded first, so this runs after the program's own exit handlers. */
__attribute__((destructor(101))) static void finish(void)
{
    set_finished(true);
}

/* Inside a loop this is an emergency, except in a child, which has no other way to end. */
void sd3rt_end_process(uint32_t has_left_loop)
{
    if ((sd3rt_thread.depth == 0 && !has_left_loop) || is_forked)
        finish();
}

void sd3rt_replace_process(uint32_t is_leaving)
{
    set_finished(is_leaving);
}
