/* The start and the end of a traced process, and the ways in which it leaves loops unseen. */
#include "runtime.h"

#include "base/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static struct ring *map_ring(void)
{
    const char *path = secure_getenv(RING_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;
    if (file < 0)
        return NULL;
    struct stat status;
    struct ring *ring = MAP_FAILED;
    if (fstat(file, &status) == 0 && status.st_size == sizeof *ring)
        ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (ring == MAP_FAILED)
        return NULL;
    if (ring->magic == RING_MAGIC)
        return ring;
    munmap(ring, sizeof *ring);
    return NULL;
}

static void leave_ring_to_parent(void)
{
    sd3rt_thread.cursor = &sd3i_unnoticed;
    sd3i_gap_if_noticed = GAP_PROCESS;
}

static void attach(void)
{
    sd3i_ring = map_ring();
    if (!sd3i_ring)
        return;
    if (!sd3i_claim_ring()) {
        leave_ring_to_parent();
        return;
    }
    pthread_atfork(NULL, NULL, leave_ring_to_parent);
    sd3i_inspect_allocator();
}

static void send_description(const uint64_t *description, uint64_t words)
{
    uint64_t record[MAX_RECORD_WORDS] = {RECORD_DESCRIPTION};
    while (words) {
        uint64_t count = min_u64(words, COUNT_OF(record) - DESCRIPTION_RECORD_HEAD);
        words -= count;
        record[1] = words;
        record[2] = count;
        memcpy(record + DESCRIPTION_RECORD_HEAD, description, count * sizeof *description);
        sd3i_write_record(record, DESCRIPTION_RECORD_HEAD + count);
        description += count;
    }
}

uint64_t sd3rt_register_module(uint32_t version, const uint64_t *description, uint64_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, attach);
    errno = saved_errno;

    if (version != PROTOCOL_VERSION) {
        report_gap(GAP_VERSION);
        sd3rt_thread.cursor = NULL;
    }
    if (!is_tracing()) {
        if (version == PROTOCOL_VERSION)
            report_gap(sd3i_gap_if_noticed);
        return UNREGISTERED_SEGMENT;
    }
    struct description_header header;
    memcpy(&header, description, sizeof header);
    send_description(description, bytes / sizeof *description);
    sd3i_ring->next_segment += header.segment_count;
    return sd3i_ring->next_segment - header.segment_count;
}

static void send_work_with(uint64_t segment)
{
    sd3i_write_record((const uint64_t[]){segment, sd3rt_thread.work}, 2);
    sd3rt_thread.work = 0;
}

void sd3rt_unwind(uint64_t depth, uint64_t leave)
{
    if (is_tracing() && sd3rt_thread.depth < depth)
        report_gap(GAP_NESTING);
    for (uint64_t open = sd3rt_thread.depth; open > depth && is_tracing(); open--)
        send_work_with(leave);
    sd3rt_thread.depth = depth;
}

/* A jump that lands in untraced code leaves loops open, and later events go to the wrong ones. */
static uint64_t jumps_not_landed;

void sd3rt_jump(void)
{
    if (is_tracing())
        jumps_not_landed++;
}

void sd3rt_land(int64_t result)
{
    if (is_tracing() && result && jumps_not_landed)
        jumps_not_landed--;
}

/* The runtime is loaded first, so this runs after the program's own exit handlers. */
__attribute__((destructor(101))) static void finish(void)
{
    if (!is_tracing() || sd3i_ring->owner != getpid())
        return;
    if (jumps_not_landed)
        report_gap(GAP_NESTING);
    send_work_with(RECORD_EXIT);
    sd3i_ring->finished = true;
}

void sd3rt_end_process(void)
{
    if (sd3rt_thread.depth == 0)
        finish();
}
