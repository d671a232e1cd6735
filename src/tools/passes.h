/*
 * passes.h - a trace that needs more memory than there is, analyzed a shard at a time.
 *
 * Shard i of N is the shards i, i + N, i + 2N... of kN, so any shard can be divided again.
 */
#ifndef SD3_TOOLS_PASSES_H
#define SD3_TOOLS_PASSES_H

#include <sd3/profile.h>

enum {
    MOST_PASSES = 256
};

struct shard_name {
    uint32_t index;
    uint32_t count;
};

/* One reading of the trace. */
struct pass {
    sd3_profile *profile; /* Of as much as it analyzed, or NULL. */
    sd3_status shortage;  /* SD3_E_MEMORY or SD3_E_MEMORY_LIMIT, if that ended it. */
    uint64_t events;      /* That it analyzed. */
    double progress;      /* The fraction of the trace that it read, or 0 if that is not known. */
};

/* Set the first two, and leave the rest zero. */
struct passes {
    /* A pass with neither a profile nor a shortage has failed, and said why. */
    struct pass (*run)(void *context, struct shard_name shard);
    void *context;
    unsigned count;   /* Of those that reached the end. */
    bool is_hopeless; /* Even the finest shard did not fit. */
};

/* The profile of a shard for which `failed` ran short, or NULL. */
sd3_profile *take_passes(struct passes *passes, struct shard_name shard, struct pass failed);

#endif
