/* settings.h - what the command line asked for. */
#ifndef SD3_BENCH_SETTINGS_H
#define SD3_BENCH_SETTINGS_H

#include <stdbool.h>

/* What is measured of each program. */
enum subject {
    SUBJECT_ALL,   /* Its traced build, through every interface. */
    SUBJECT_LIVE,  /* Only that under sd3-run. */
    SUBJECT_NESTS, /* That with and without --nests. */
    SUBJECT_BINARY /* Its native build under sd3-run. */
};

struct settings {
    int runs; /* Of each measurement; 0 leaves it to the time that they take. */
    enum subject subject;
    bool large_pairwise; /* Also `pairwise` on the library's cases. */
    bool smoke;          /* Tiny inputs, whose figures mean nothing. */
    const char *module;  /* The IR to measure, or NULL for the stb libraries. */
};

extern struct settings settings;

#endif
