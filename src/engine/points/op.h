/* op.h - what the router tells the shards: events whose line has already been looked up. */
#ifndef SD3_ENGINE_OP_H
#define SD3_ENGINE_OP_H

#include "engine/points/table.h"

#include <sd3/events.h>

enum op_kind {
    /* These name bytes of one line, and go to the shard that owns it. `id` is a site. */
    OP_READ = SD3_READ,
    OP_WRITE = SD3_WRITE,
    OP_FREE,
    OP_FORGET,
    OP_READ_TIMES,    /* Counts as `value` like accesses in as many iterations. */
    OP_WRITE_TIMES,   /* Likewise. */
    OP_PROBE,         /* Counts the RAWs of `value` such reads, but leaves no reader. */
    OP_CATCH_UP,      /* Redates marks of the last `value` iterations to the previous one. */
    OP_PLANT_WRITER,  /* Past accesses, made in iteration `value` at level `id`, move here from a */
    OP_PLANT_READER,  /* run. They make no dependences. */
    OP_INSERT_READER, /* Like OP_PLANT_READER, but newer readers may be there. */
    /* Counts the RAWs of reads like one that was sent. `value` has their number, above the
       iteration at level `id` of the last. */
    OP_COUNT_REREADS,
    LINE_OPS,

    /* The `value` and `id` that the ops above refer to. If `offset` is not 0, a plant covers only
       the first `size` of every so many bytes. */
    OP_ARGUMENTS = LINE_OPS,
    OP_ADOPT_PAGE, /* `line` is the first of a new page. */
    OP_SKIP,       /* `value` iterations pass: more than an op's own field can say. */

    /* These go to every shard. */
    OP_BEGIN, /* `id` is a loop. */
    OP_END,
    OP_SITE_LIMIT, /* Sites to come are below `id`. */
    OP_START_RECKONING,
    OP_END_RECKONING, /* `value` is its times; the arguments are its skip and its loop. */

    OP_STOP /* A shard puts these after a batch. */
};

enum {
    MOST_ITERATIONS_IN_OP = UINT8_MAX,
    REREAD_ITERATION_BITS = 41,
    BATCH_OPS = 2048,
    OPS_READ_AHEAD = 32,
    OUTBOX_BYTES_AHEAD = 1024
};

struct op {
    union {
        struct line *line;
        uint64_t value;
    };
    uint32_t id;
    uint8_t kind;
    uint8_t offset;
    uint8_t size;
    uint8_t iterations; /* That pass before it. A shard hears of them only when it has work. */
};

_Static_assert(sizeof(struct op) == 16, "four ops fill a cache line");

#endif
