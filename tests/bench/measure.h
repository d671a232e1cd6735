/* measure.h - time and peak memory, each run in a process of its own. */
#ifndef SD3_BENCH_MEASURE_H
#define SD3_BENCH_MEASURE_H

#include <sd3/sd3.h>

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The times are those of the fastest run. */
struct measurement {
    double seconds;
    double cpu_seconds;       /* Of all of a command's processes. */
    double megabytes;         /* Of the largest run. A megabyte is 10^6 bytes. */
    double largest_megabytes; /* Of one of a command's processes, in the fastest run. */
    uint64_t digest;          /* Of a session's profile. */
};

/* Gives a session its events. Returns the seconds that it spent fetching them,
   which do not count. */
typedef double producer(sd3_session *session, const void *input);

/* From creating a session to having its profile. Memory is what the process gained meanwhile. */
struct measurement measure_session(sd3_engine engine, producer *produce, const void *input);

/* `output` is the file that takes its standard output. */
struct measurement measure_command(const char *const *command, const char *output);

#endif
