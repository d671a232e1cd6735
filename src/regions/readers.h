/*
 * readers.h - the reads of some bytes since their last write.
 *
 * Two reads by one site are *alike* if their trails have the same holder, loops and call, both or
 * neither are carried, and they go through no different listed calls. No later write can then tell
 * them apart but by their indices, so the newer stands for both, with a box around those.
 */
#ifndef SD3_REGIONS_READERS_H
#define SD3_REGIONS_READERS_H

#include "base/keyed.h"
#include "regions/pairs.h"
#include "resources/account.h"

/* The indices of the loops from a level of the stack on. */
struct box {
    uint32_t level;
    uint32_t depth;
    struct bounds indices[];
};

struct reader {
    struct mark mark; /* It holds a reference. */
    struct box *box;  /* NULL if it stands for itself alone. */
};

/* Oldest first. All zero is empty. */
struct readers {
    struct reader *items;
    uint32_t count;
    uint32_t capacity;
};

/* What thinning needs. */
struct reader_setting {
    struct lineage *lineage;
    const struct pairs *pairs;
    keyed_list scratch;
};

/* Merges the readers that are alike, and leaves half the list free. False means that memory ran
   out, here and below. */
bool sd3i_readers_make_room(struct readers *readers, struct reader_setting *setting);

/* `copy` is empty, and can be cleared whatever the outcome. */
bool sd3i_readers_copy(struct readers *copy, const struct readers *readers,
                       struct lineage *lineage);

/* Keeps the list's memory. */
static inline void clear_readers(struct readers *readers, struct lineage *lineage)
{
    for (uint32_t i = 0; i < readers->count; i++) {
        release_node(lineage, readers->items[i].mark.node);
        if (readers->items[i].box)
            sd3i_free(readers->items[i].box);
    }
    readers->count = 0;
}

/* The indices that a reader stands for in the k-th loop of its trail. */
static inline struct bounds indices_of(const struct trail *trail, const struct reader *reader,
                                       uint32_t k)
{
    const struct box *box = reader->box;
    if (box && trail->level + k - box->level < box->depth)
        return box->indices[trail->level + k - box->level];
    uint64_t index =
        trail->indices[k] + (k + 1 == trail->depth ? mark_trip(reader->mark) * trail->step : 0);
    return (struct bounds){(int64_t)index, (int64_t)index};
}

#endif
