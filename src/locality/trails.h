/* trails.h - what is summed of the movements of sites. False or 0 means that memory ran out. */
#ifndef SD3_LOCALITY_TRAILS_H
#define SD3_LOCALITY_TRAILS_H

#include "base/array.h"
#include "base/ledger.h"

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
    uint32_t site; /* These two are the key. */
    uint32_t loop;
    struct streak current; /* Not yet in the sums below. */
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

/* What some threads have found. All zero is empty. */
struct movements {
    struct ledger trails;
    ARRAY_OF(struct class_counts) sites; /* By id; it uses only its capacity. */
};

/* Finds or makes a trail, which may move the others. The ledger may be all zero. */
sd3_ref sd3i_trail_of(struct ledger *trails, uint32_t site, uint32_t loop);

static inline struct trail *trail_at(const struct ledger *trails, size_t place)
{
    return (struct trail *)trails->rows + place;
}

void sd3i_trail_end_streak(struct trail *trail);

/* Adds a trail, with its current streak, to the one that has its site and loop. */
bool sd3i_trails_add(struct ledger *sums, const struct trail *trail);

bool sd3i_movements_add_site(struct movements *sums, uint32_t site, struct class_counts counts);
bool sd3i_movements_add_all(struct movements *sums, const struct movements *more);
void sd3i_movements_destroy(struct movements *sums);

/* Gives patterns their groups. They are of one loop, and each has the trail at its place. */
bool sd3i_find_groups(const struct trail *trails, sd3_access_pattern *patterns, size_t count);

static inline uint64_t within_a_line(int64_t distance)
{
    return min_u64(magnitude(distance), SD3_CACHE_LINE);
}

#endif
