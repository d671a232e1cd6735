/* measure.h - wall time and peak memory, each run in a process of its own. */
#ifndef SD3_BENCH_MEASURE_H
#define SD3_BENCH_MEASURE_H

#include <sd3/sd3.h>

struct measurement {
    double seconds;   /* Of the fastest run. */
    double megabytes; /* Of the largest run. A megabyte is 10^6 bytes. */
    uint64_t digest;  /* Of a session's profile. */
};

/* Gives a session its events. */
typedef void producer(sd3_session *session, const void *input);

/* From creating a session to having its profile. Memory is what the process gained meanwhile. */
struct measurement measure_session(sd3_engine engine, producer *produce, const void *input,
                                   int runs);

/* Memory is the sum of the peaks of all its processes, so pages that two share count twice. The
   command must succeed; its standard output is discarded. */
struct measurement measure_command(const char *const *command, int runs);

#endif
