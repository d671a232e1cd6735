/* process.h - running a command, and watching its processes through /proc. */
#ifndef SD3_BENCH_PROCESS_H
#define SD3_BENCH_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

struct usage {
    double seconds;
    double cpu_seconds;         /* Of all its processes. */
    double own_cpu_seconds;     /* Of its first process. */
    double leading_cpu_seconds; /* Of that process's first thread. */
    double megabytes;           /* The sum of its processes' peaks, with shared memory once. */
    double largest_megabytes;   /* The greatest of those peaks. */
};

enum scheduling {
    SCHEDULE_AS_USUAL,
    /* On one core, where the first thread runs only while nothing else can. It then never finds a
       worker's queue full, and so does only the work that no other thread can do. */
    SCHEDULE_LEADER_LAST
};

/* The benchmark ends unless it succeeds. `output` is the file that takes its standard output. */
struct usage run_command(const char *const *command, const char *output,
                         enum scheduling scheduling);

/* The most that this process has had resident. */
double own_peak_megabytes(void);

double now(void);

#endif
