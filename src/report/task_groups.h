/* task_groups.h - choosing the calls that are worth a reader's time. */
#ifndef SD3_REPORT_TASK_GROUPS_H
#define SD3_REPORT_TASK_GROUPS_H

#include <sd3/regions.h>

enum {
    MOST_INDEPENDENT_GROUPS = 5,
    MOST_BLOCKED_PAIRS = 3
};

/* Calls of which every two are independent, or else one pair that is not. */
struct task_group {
    const sd3_call_pair *pair;                   /* The one that it grew from. */
    const sd3_site *calls[SD3_MAX_CALL_GAP + 1]; /* In the order that they run. */
    size_t count;
    uint64_t weight; /* Of all the calls: their work, or else their accesses. */
    bool recursive;
    bool parts; /* One call ran without a later one. */
};

struct task_groups {
    /* The independent ones, then the others; each by what tasks could save. */
    struct task_group items[MOST_INDEPENDENT_GROUPS + MOST_BLOCKED_PAIRS];
    size_t count;
    uint64_t total; /* The weight of the run. */
    size_t independent;
    size_t left_out; /* Independent pairs that found no room. */
};

/* False if memory ran out. */
bool sd3i_find_task_groups(const sd3_profile *profile, bool by_work, struct task_groups *groups);

static inline bool may_overlap(const sd3_call_pair *pair)
{
    return pair->verdict == SD3_PAIR_INDEPENDENT ||
           pair->verdict == SD3_PAIR_INDEPENDENT_WHERE_WATCHED;
}

#endif
