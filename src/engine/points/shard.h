/*
 * shard.h - finds the dependences on one share of the point table.
 *
 * Shards have nothing in common: each has its own lines, clock and records. One thread at a time
 * works on a shard, so nothing here locks.
 */
#ifndef SD3_ENGINE_SHARD_H
#define SD3_ENGINE_SHARD_H

#include "engine/points/op.h"
#include "engine/points/timeline.h"

struct shard {
    struct timeline timeline;
    struct records records; /* Its status is the shard's. After an error, ops are ignored. */
    struct slab slab;
    ARRAY_OF(struct line *) pages;
    /* By site, while a reader list is thinned: 1 + the floor of the span of its newest mark kept.
       Otherwise 0. */
    ARRAY_OF(uint64_t) kept_since;
    struct op arguments;
    bool has_bit_instructions;
};

/* False if memory ran out; sd3i_shard_destroy is needed either way. */
bool sd3i_shard_init(struct shard *shard);
void sd3i_shard_destroy(struct shard *shard);

/* Runs ops that are all for this shard. */
void sd3i_shard_run(struct shard *shard, const struct op *ops, size_t count);

#endif
