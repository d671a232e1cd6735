/*
 * shard.h - finds the dependences on one share of the point table.
 *
 * Shards have nothing in common: each has its own lines, clock and records. One thread at a time
 * works on a shard, so nothing here locks.
 */
#ifndef SD3_ENGINE_SHARD_H
#define SD3_ENGINE_SHARD_H

#include "engine/common/reckoning.h"
#include "engine/points/op.h"
#include "engine/points/pack.h"

/* What decides when lines are packed. */
struct upkeep {
    size_t peak_bytes;
    size_t conceded_bytes; /* The most that it took while packing could not be afforded. */
    uint64_t paid;         /* The effort that the ops so far have paid for. */
    size_t next_page;
    uint64_t other_shares; /* Of a divided run. Each packs as it would if it were all of them. */
};

struct shard;

/* Runs ops up to OP_STOP. False if memory ran out. */
typedef bool work_function(struct shard *shard, const struct op *ops);

struct shard {
    struct timeline timeline;
    struct records records;      /* Its status is the shard's. After an error, ops are ignored. */
    uint64_t pass;               /* Over the readers of one cell in one span. */
    ARRAY_OF(uint64_t) last_met; /* By site: the pass that last met it. */
    struct op arguments;
    struct line no_line; /* Stands in for the line of an op that has none. */
    struct slab slab;
    ARRAY_OF(struct line *) pages;
    struct packer packer;
    struct upkeep upkeep;
    work_function *work;
    struct aside *aside;
};

work_function sd3i_work_portably, sd3i_work_with_bit_instructions;

/* False if memory ran out; sd3i_shard_destroy is needed either way. */
bool sd3i_shard_init(struct shard *shard);
void sd3i_shard_destroy(struct shard *shard);

/* Runs ops that are all for this shard. It overwrites OPS_READ_AHEAD + 1 ops after them. */
void sd3i_shard_run(struct shard *shard, struct op *ops, size_t count);

/* Runs an op that is about neither lines nor loops, or that skips. False if memory ran out. */
bool sd3i_shard_keep_books(struct shard *shard, const struct op *op);

#endif
