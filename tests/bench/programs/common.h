/* What the benchmark's C and C++ programs share. Each is built from its one file. */
#ifndef SD3_BENCH_PROGRAMS_COMMON_H
#define SD3_BENCH_PROGRAMS_COMMON_H

#include <stdint.h>
#include <stdlib.h>

static inline int size_argument(int argc, char **argv, int usual)
{
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : usual;
}

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

/* A linear congruential generator, so that every run sees the same numbers. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33);
}

#endif
