/* large_profile.h - the profile of a made-up program that is as large as reports must handle. */
#ifndef SD3_BENCH_LARGE_PROFILE_H
#define SD3_BENCH_LARGE_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LARGE_LOOP_COUNT = 5000,
    DEPENDENCES_PER_LOOP = 100
};

/* Saves it at `path`, and writes its source files to the current directory. */
void write_large_profile(const char *path, uint32_t loop_count, bool nests);

#endif
