/* ring_writer.h - how a stream moves from chunk to chunk, for the runtime and the Valgrind tool. */
#ifndef SD3_TRACERS_RING_WRITER_H
#define SD3_TRACERS_RING_WRITER_H

#include "tracers/ring.h"

/* Sleeps a while if `word` is still `seen`. False if the analyzer is gone. */
static inline bool wait_for_analyzer(struct ring *ring, atomic_uint *word, unsigned seen)
{
    if (!is_held(&ring->analyzer_alive))
        return false;
    futex_wait(word, seen, &(struct timespec){.tv_nsec = BETWEEN_CHECKS});
    return true;
}

static inline bool wait_for_free_chunk(struct ring *ring, struct stream *stream, unsigned depth)
{
    while (stream->published - stream->released >= depth) {
        stream->writer_sleeps = true;
        unsigned released = stream->released;
        if (stream->published - released >= depth &&
            !wait_for_analyzer(ring, &stream->released, released))
            return false;
        stream->writer_sleeps = false;
    }
    return true;
}

/*
 * Publishes what the stream holds, and makes room. False if the analyzer is gone. The cursor is
 * empty in between, so that the program may be killed at any point.
 */
static inline bool stream_start_next_chunk(struct ring *ring, struct stream *stream)
{
    unsigned depth = stream_depth(ring, stream);
    uint64_t length = stream_unpublished_words(stream);
    stream->cursor.limit = NULL;
    stream->cursor.next = NULL;
    if (length) {
        stream->lengths[stream->published % depth] = (uint32_t)length;
        stream->published++;
        /* Waking is a system call, so let some chunks gather first. */
        if (ring->analyzer_sleeps && stream->published - stream->released >= depth / 8) {
            ring->analyzer_sleeps = false;
            ring_wake_analyzer(ring);
        }
    }
    if (!wait_for_free_chunk(ring, stream, depth))
        return false;
    uint64_t *chunk = stream_chunk(ring, stream, stream->published);
    stream->cursor.next = chunk;
    stream->cursor.limit = chunk + CHUNK_LIMIT;
    return true;
}

#endif
