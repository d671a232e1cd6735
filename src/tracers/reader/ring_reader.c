#include "tracers/reader/ring_reader.h"

#include "base/compiler.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* The program opens the ring by a path, so it inherits no descriptor. */
bool ring_reader_open(struct ring_reader *reader, uint32_t mode)
{
    *reader = (struct ring_reader){
        .file = memfd_create("sd3-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING), .mode = mode};
    if (reader->file < 0)
        return false;
    struct ring *ring = MAP_FAILED;
    if (ftruncate(reader->file, sizeof *ring) == 0 &&
        fcntl(reader->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, reader->file, 0);
    if (ring == MAP_FAILED) {
        close(reader->file);
        return false;
    }
    ring->magic = RING_MAGIC;
    ring->mode = mode;
    hold_while_alive(&ring->analyzer_alive);
    reader->ring = ring;
    snprintf(reader->path, sizeof reader->path, "/proc/%d/fd/%d", getpid(), reader->file);
    return true;
}

void ring_reader_expect_tool(struct ring_reader *reader)
{
    struct stream *stream = &reader->ring->streams[MACHINE_STREAM];
    hold_while_alive(&stream->writer_alive);
    stream->state = STREAM_OPEN;
    reader->ring->streams_used = MACHINE_STREAM + 1;
    reader->tool = TOOL_EXPECTED;
}

void ring_reader_end_tool(struct ring_reader *reader)
{
    let_go(&reader->ring->streams[MACHINE_STREAM].writer_alive);
}

void ring_reader_dismiss_tool(struct ring_reader *reader)
{
    struct stream *stream = &reader->ring->streams[MACHINE_STREAM];
    reader->tool = TOOL_DISMISSED;
    reader->ring->tool.is_dismissed = true;
    stream->state = STREAM_CLAIMED;
    stream->released = stream->published;
    futex_wake(&stream->released);
}

size_t ring_reader_streams(const struct ring_reader *reader)
{
    return min_u64(reader->ring->streams_used, RING_STREAMS);
}

static void copy_chunk(const struct ring_reader *reader, size_t index, uint64_t length,
                       struct chunk *chunk)
{
    struct ring *ring = reader->ring;
    chunk->length = length;
    if (length <= CHUNK_WORDS)
        memcpy(chunk->words, stream_chunk(ring, &ring->streams[index], reader->taken[index]),
               length * sizeof chunk->words[0]);
}

bool ring_reader_take(struct ring_reader *reader, size_t index, struct chunk *chunk)
{
    struct stream *stream = &reader->ring->streams[index];
    unsigned depth = stream_depth(reader->ring, stream);
    unsigned waiting = stream->published - reader->taken[index];
    if (waiting == 0)
        return false;
    copy_chunk(reader, index,
               waiting <= depth ? stream->lengths[reader->taken[index] % depth] : UINT64_MAX,
               chunk);
    stream->released = ++reader->taken[index];
    /* Waking is a system call, so make a good deal of room first. */
    if (waiting - 1 <= depth / 2 && atomic_exchange(&stream->writer_sleeps, false))
        futex_wake(&stream->released);
    return true;
}

void ring_reader_take_rest(struct ring_reader *reader, size_t index, struct chunk *chunk)
{
    const struct stream *stream = &reader->ring->streams[index];
    uint64_t length = stream_unpublished_words(stream);
    atomic_thread_fence(memory_order_acquire);
    /* A process that outlives the program may have moved on to another chunk. */
    copy_chunk(reader, index, stream->published == reader->taken[index] ? length : 0, chunk);
}

void ring_reader_free_stream(struct ring_reader *reader, size_t index)
{
    struct ring *ring = reader->ring;
    ring->streams[index].published = ring->streams[index].released = reader->taken[index] = 0;
    ring->streams[index].state = STREAM_FREE;
    ring->freed++;
    futex_wake(&ring->freed);
}

/* A writer counts its stream as used, opens it and then publishes, so they are read in reverse. */
static bool is_stream_intact(const struct ring_reader *reader, size_t index)
{
    const struct stream *stream = &reader->ring->streams[index];
    if (index == MACHINE_STREAM && reader->tool == TOOL_DISMISSED)
        return true;
    bool has_published = stream->published || reader->taken[index];
    bool has_writer = is_held(&stream->writer_alive);
    unsigned state = stream->state;
    if (stream->released != reader->taken[index])
        return false;
    if (state == STREAM_OPEN)
        return index < reader->ring->streams_used;
    return !has_published && (state == STREAM_CLAIMED || (state == STREAM_FREE && !has_writer));
}

bool ring_reader_is_intact(const struct ring_reader *reader)
{
    const struct ring *ring = reader->ring;
    if (ring->magic != RING_MAGIC || ring->mode != reader->mode ||
        !is_held(&ring->analyzer_alive) || ring->gaps >= GAP_OVERWRITTEN ||
        ring->streams_used > RING_STREAMS ||
        ring->tool.is_dismissed != (reader->tool == TOOL_DISMISSED) ||
        (reader->tool == TOOL_ABSENT && ring->tool.unknown_instruction))
        return false;
    for (size_t i = 0; i < RING_STREAMS; i++)
        if (!is_stream_intact(reader, i))
            return false;
    return true;
}

static bool has_published_chunks(const struct ring_reader *reader)
{
    for (size_t i = 0; i < ring_reader_streams(reader); i++) {
        const struct stream *stream = &reader->ring->streams[i];
        if (stream->state == STREAM_OPEN && stream->published != reader->taken[i])
            return true;
    }
    return false;
}

void ring_reader_wait(struct ring_reader *reader, unsigned doorbell)
{
    struct ring *ring = reader->ring;
    ring->analyzer_sleeps = true;
    if (!has_published_chunks(reader))
        futex_wait(&ring->doorbell, doorbell, &(struct timespec){.tv_nsec = BETWEEN_CHECKS});
    ring->analyzer_sleeps = false;
}

void ring_reader_abandon(struct ring_reader *reader)
{
    let_go(&reader->ring->analyzer_alive);
    for (size_t i = 0; i < ring_reader_streams(reader); i++) {
        futex_wake(&reader->ring->streams[i].released);
        futex_wake(&reader->ring->streams[i].first_segment);
    }
    futex_wake(&reader->ring->freed);
}
