/* workloads.h - irregular algorithms, really run, and the events that they made. */
#ifndef SD3_BENCH_WORKLOADS_H
#define SD3_BENCH_WORKLOADS_H

#include "support/harness.h"

struct recording {
    event_list events;
    uint64_t accesses;
    uint64_t footprint; /* Bytes of data. */
};

struct workload {
    const char *name;
    /* Works on `items` things, over and over until it has made `accesses` accesses. */
    void (*run)(struct recording *recording, size_t items, uint64_t accesses);
    size_t items;
};

enum {
    ALGORITHMS = 5
};

extern const struct workload small_workloads[ALGORITHMS], large_workloads[ALGORITHMS];

#endif
