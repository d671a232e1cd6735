/* watch.h - which watched variable, if any, lies at an address. */
#ifndef SD3_SESSION_WATCH_H
#define SD3_SESSION_WATCH_H

#include "engine/common/interval_tree.h"

#include <sd3/events.h>

enum {
    WATCH_SLOTS = 4096,
    WATCH_SLOT_BYTES = 1024,
    /* The filter answers for accesses shorter than this. */
    WATCH_MARGIN = 256
};

struct watched {
    struct interval interval;
    sd3_ref object;
};

/* All zero is an empty watch. Its variables share no byte. */
struct watch {
    struct interval *variables;
    struct interval *spare; /* Linked by their first child. */
    uint64_t changes;
    uint64_t changes_at_gap; /* Only statics were left then. */
    /* The filter: how many variables lie in, or just after, the addresses that hash
       to each slot. */
    uint32_t nearby[WATCH_SLOTS];
};

void sd3i_watch_destroy(struct watch *watch);

/* Makes the range belong to `object`, or to nothing if that is 0. False if memory ran out. */
bool sd3i_watch_assign(struct watch *watch, struct range range, sd3_ref object);

/* The object at an address, or 0, and the stretch around it of which that is true. */
static inline sd3_ref watch_around(const struct watch *watch, uint64_t address,
                                   struct range *stretch)
{
    *stretch = (struct range){0, UINT64_MAX};
    for (const struct interval *node = watch->variables; node;) {
        if (address < node->range.first) {
            stretch->last = node->range.first - 1;
            node = node->child[0];
        } else if (address > node->range.last) {
            stretch->first = node->range.last + 1;
            node = node->child[1];
        } else {
            *stretch = node->range;
            return ((const struct watched *)node)->object;
        }
    }
    return 0;
}

static inline bool watch_may_cover(const struct watch *watch, uint64_t address)
{
    return watch->nearby[address / WATCH_SLOT_BYTES % WATCH_SLOTS];
}

#endif
