/* program_runs.h - one program, built and run through every interface. */
#ifndef SD3_BENCH_PROGRAM_RUNS_H
#define SD3_BENCH_PROGRAM_RUNS_H

#include "measure.h"
#include "process.h"
#include "program_list.h"

struct comparison {
    struct measurement native, traced;
    double accesses;
};

struct results {
    const struct program *program;
    struct comparison full; /* All that a quick run measures. */

    struct measurement native_build, traced_build;
    struct measurement survey, record, replay;
    double trace_bytes;
    struct usage leader_last;

    struct measurement bare_valgrind; /* With no tool. */

    struct comparison tenth;
    struct measurement nests;

    struct comparison library;
    struct measurement calls, batches;

    struct comparison small;
    struct measurement pairwise;
};

/* Ends the benchmark if an output differs from the native one, or two profiles differ. */
struct results run_program(const struct program *program);

#endif
