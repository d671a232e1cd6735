/* trails.h - what is summed of the movements of sites. False or 0 means that memory ran out. */
#ifndef SD3_LOCALITY_TRAILS_H
#define SD3_LOCALITY_TRAILS_H

#include "base/array.h"
#include "base/compiler.h"

#include <sd3/locality.h>

/* Equal steps in a row. */
struct streak {
    int64_t step;
    uint64_t length;
};

/* A site's way through one invocation. */
struct sweep {
    uint64_t trips; /* From its first iteration to its last. */
    uint64_t address;
    uint64_t invocation;
    uint32_t thread;
};

/* A site in a loop. */
struct trail {
    struct streak current; /* Not yet in the sums below. */
    uint32_t site;
    uint32_t loop;
    uint32_t next_in_bucket;
    uint64_t accesses;
    uint64_t unmeasured; /* Iterations in which it ran, but took no step. */
    uint64_t steps;
    uint64_t changes;
    uint64_t bytes; /* Of the steps, each up to a cache line. */
    uint64_t reach; /* The most that the loop's counter has moved in a sweep. */
    struct streak longest;
    struct sweep sweep; /* The first of the longest. */
};

/* As sd3_access_classes. */
struct class_counts {
    uint64_t accesses;
    uint64_t fixed;
    uint64_t strided;
    uint64_t bytes;
};

/* All zero is empty. Trails are known by an sd3_ref to their place. */
struct trails {
    ARRAY_OF(struct trail) list;
    sd3_ref *buckets;
    unsigned bucket_bits;
};

/* What some threads have found. All zero is empty. */
struct movements {
    struct trails trails;
    ARRAY_OF(struct class_counts) sites; /* By id; it uses only its capacity. */
};

void sd3i_trails_destroy(struct trails *trails);

/* Finds or makes a trail, which may move the others. */
sd3_ref sd3i_trail_of(struct trails *trails, uint32_t site, uint32_t loop);

void sd3i_trail_end_streak(struct trail *trail);

/* Adds a trail, with its current streak, to the one that has its site and loop. */
bool sd3i_trails_add(struct trails *sums, const struct trail *trail);

bool sd3i_movements_add_site(struct movements *sums, uint32_t site, struct class_counts counts);
bool sd3i_movements_add_all(struct movements *sums, const struct movements *more);
void sd3i_movements_destroy(struct movements *sums);

/* Gives patterns their groups. They are of one loop, and each has the trail at its place. */
bool sd3i_find_groups(const struct trail *trails, sd3_access_pattern *patterns, size_t count);

static inline uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static inline uint64_t within_a_line(int64_t distance)
{
    return min_u64(magnitude(distance), SD3_CACHE_LINE);
}

#endif
