/* Finds a stream for a new thread. */
#include "runtime.h"

/* With this many ended streams unread, new threads wait for the analyzer, which bounds memory. */
enum {
    MOST_UNREAD = DEEP_STREAMS / 2
};

/* Counts in `*unread` the streams on the way that only wait for the analyzer. */
static struct stream *take_free(size_t first, size_t end, unsigned *unread)
{
    for (size_t i = first; i < end && *unread < MOST_UNREAD; i++) {
        struct stream *stream = &sd3i_ring->streams[i];
        unsigned state = stream->state;
        if (state == STREAM_FREE &&
            atomic_compare_exchange_strong(&stream->state, &state, STREAM_CLAIMED))
            return stream;
        *unread += state == STREAM_OPEN && !is_held(&stream->writer_alive);
    }
    return NULL;
}

/* NULL if all these streams have writers, or if the analyzer is gone. */
static struct stream *wait_for_free(size_t first, size_t end)
{
    for (;;) {
        unsigned freed = sd3i_ring->freed;
        unsigned unread = 0;
        struct stream *stream = take_free(first, end, &unread);
        if (stream || (!unread && freed == sd3i_ring->freed))
            return stream;
        ring_wake_analyzer(sd3i_ring);
        if (!wait_for_analyzer(sd3i_ring, &sd3i_ring->freed, freed))
            return NULL;
    }
}

static void count_as_used(const struct stream *stream)
{
    unsigned count = (unsigned)(stream - sd3i_ring->streams) + 1;
    unsigned used = sd3i_ring->streams_used;
    while (used < count && !atomic_compare_exchange_weak(&sd3i_ring->streams_used, &used, count))
        continue;
}

struct stream *sd3i_claim_stream(bool starts_program, uint64_t inherited_loops)
{
    struct stream *stream = starts_program ? wait_for_free(0, 1) : NULL;
    if (!stream)
        stream = wait_for_free(1, RING_STREAMS);
    if (!stream) {
        if (is_held(&sd3i_ring->analyzer_alive))
            report_gap(GAP_THREADS);
        return NULL;
    }
    stream->cursor.limit = NULL;
    stream->cursor.next = NULL;
    stream->process = getpid();
    stream->ticket = stream == sd3i_ring->streams ? 0 : ++sd3i_ring->tickets;
    stream->inherited_loops = inherited_loops;
    stream->jumps_not_landed = 0;
    stream->thread_finished = stream->process_finished = false;
    hold_while_alive(&stream->writer_alive);
    count_as_used(stream);
    stream->state = STREAM_OPEN;
    return stream;
}
