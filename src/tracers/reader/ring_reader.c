#include "tracers/reader/ring_reader.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void hold_alive_lock(struct ring *ring)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ring->analyzer_alive, &attributes);
    pthread_mutexattr_destroy(&attributes);
    pthread_mutex_lock(&ring->analyzer_alive);
}

/* The program opens the ring by a path, so it inherits no descriptor. */
bool ring_reader_open(struct ring_reader *reader)
{
    *reader =
        (struct ring_reader){.file = memfd_create("sd3-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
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
    ring->next_segment = FIRST_SEGMENT;
    hold_alive_lock(ring);
    reader->ring = ring;
    snprintf(reader->path, sizeof reader->path, "/proc/%d/fd/%d", getpid(), reader->file);
    return true;
}

static void copy_chunk(const struct ring_reader *reader, uint64_t length, struct chunk *chunk)
{
    chunk->length = length;
    if (length <= CHUNK_WORDS)
        memcpy(chunk->words, reader->ring->chunks[reader->taken % RING_CHUNKS],
               length * sizeof chunk->words[0]);
}

bool ring_reader_take(struct ring_reader *reader, struct chunk *chunk)
{
    struct ring *ring = reader->ring;
    unsigned waiting = ring->published - reader->taken;
    if (waiting == 0)
        return false;
    copy_chunk(reader,
               waiting <= RING_CHUNKS ? ring->lengths[reader->taken % RING_CHUNKS] : UINT64_MAX,
               chunk);
    ring->released = ++reader->taken;
    /* Waking is a system call, so make a good deal of room first. */
    if (waiting <= RING_CHUNKS / 2 && atomic_exchange(&ring->owner_sleeps, false))
        futex_wake(&ring->released);
    return true;
}

void ring_reader_take_rest(struct ring_reader *reader, struct chunk *chunk)
{
    uint64_t length = ring_unpublished_words(reader->ring);
    atomic_thread_fence(memory_order_acquire);
    /* A process that outlives the program may have moved on to another chunk. */
    copy_chunk(reader, reader->ring->published == reader->taken ? length : 0, chunk);
}

void ring_reader_wait(struct ring_reader *reader, unsigned doorbell)
{
    struct ring *ring = reader->ring;
    ring->analyzer_sleeps = true;
    if (ring->published == reader->taken)
        futex_wait(&ring->doorbell, doorbell, NULL);
    ring->analyzer_sleeps = false;
}

void ring_reader_abandon(struct ring_reader *reader)
{
    pthread_mutex_unlock(&reader->ring->analyzer_alive);
    futex_wake(&reader->ring->released);
}
