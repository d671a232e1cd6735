// Overwrites parts of the ring that a seed chooses, as a wild pointer might.
//   scribbler SEED           its own ring, between loops and threads
//   scribbler SEED PROGRAM   the description that the program sends as it starts
#define _GNU_SOURCE
#include "tracers/ring.h"

#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { N = 1000 };
static int a[N], sums[N];
static uint64_t state;

static uint64_t draw(void)
{
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static void scribble(void *start, size_t size)
{
    for (int strokes = 1 + draw() % 3; strokes > 0 && size >= 4; strokes--) {
        size_t at = draw() % (size / 4) * 4, length = 4 << draw() % 4;
        uint64_t kind = draw() % 5, noise[4] = {draw(), draw(), draw(), draw()};
        char *target = (char *)start + at;
        length = length < size - at ? length : size - at;
        if (kind == 0)
            memcpy(target, noise, length);
        else if (kind <= 2)
            memset(target, kind == 1 ? 0 : 0xff, length);
        else if (kind == 3)
            *target += 1 + *noise % 3;
        else
            target[*noise % 4] ^= 1 << noise[1] % 8;
    }
}

static struct ring *own_ring(void)
{
    void *ring = NULL;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (!ring && fgets(line, sizeof line, maps))
        if (strstr(line, "sd3-ring"))
            sscanf(line, "%p", &ring);
    fclose(maps);
    return ring;
}

static void *work(void *rounds)
{
    for (size_t round = 0; round < (size_t)rounds; round++) {
        for (int i = 0; i < N; i++)
            a[(i * i + round) % N] = i;
        for (int i = 0; i < N; i++)
            sums[i] = a[i] + 1;
    }
    return NULL;
}

static int spoil_description(char **program)
{
    int file = open(getenv(RING_VARIABLE), O_RDWR);
    struct ring *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    kill(getppid(), SIGSTOP);
    if (fork() == 0)
        _exit(execv(*program, program));
    while (!ring->streams[0].published)
        usleep(1000);
    scribble(ring->chunks[0], ring->streams[0].lengths[0] * sizeof(uint64_t));
    kill(getppid(), SIGCONT);
    return wait(NULL) < 0;
}

int main(int argc, char **argv)
{
    uint64_t seed = state = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    if (argc > 2)
        return spoil_description(argv + 2);
    struct ring *ring = own_ring();
    struct stream *stream = &ring->streams[ring->streams[0].state ? 0 : MACHINE_STREAM];
    work((void *)2);
    if (seed == 0) // The analyzer passes over the stream, and its writer waits for room.
        stream->state = STREAM_FREE;
    if (seed % 5 == 1)
        scribble(ring, offsetof(struct ring, tool.its_file));
    if (seed % 5 == 2)
        scribble(&stream->state, offsetof(struct stream, lengths[4]) - CACHE_LINE);
    if (seed % 5 == 3)
        scribble(ring->streams, 2 * sizeof *stream);
    if (seed % 5 == 4 || (seed && seed % 5 == 0))
        scribble(stream_chunk(ring, stream, stream->published),
                 stream_unpublished_words(stream) * sizeof(uint64_t));
    // Each writes more than its stream holds.
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *)150);
    work((void *)150);
    return pthread_join(thread, NULL);
}
