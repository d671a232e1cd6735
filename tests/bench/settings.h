/* settings.h - what the command line asked for. */
#ifndef SD3_BENCH_SETTINGS_H
#define SD3_BENCH_SETTINGS_H

#include <stdbool.h>

struct settings {
    int runs;            /* Of each measurement; 0 leaves it to the time that they take. */
    bool quick;          /* Only native runs and sd3-run. */
    bool large_pairwise; /* Also `pairwise` on the library's cases. */
    bool smoke;          /* Tiny inputs, whose figures mean nothing. */
};

extern struct settings settings;

#endif
