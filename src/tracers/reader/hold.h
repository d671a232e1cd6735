/*
 * hold.h - finds iterations whose records are the same, word for word, and makes them a repeat.
 *
 * It holds back one block, of one or two iterations, and compares what follows with it. One thread
 * has the hold at a time; the others' records pass it, as their order does not matter.
 */
#ifndef SD3_READER_HOLD_H
#define SD3_READER_HOLD_H

#include "tracers/reader/block.h"
#include "tracers/reader/cadence.h"

/* Set `memory_limit`, and leave the rest zero. */
struct hold {
    uint64_t memory_limit;
    struct position *position; /* Whose words it has, or NULL. */
    uint64_t opener;           /* The block's first word. */
    struct held_block block;
    uint64_t times;     /* That the block has come whole. 0 while its end is not known. */
    struct place place; /* How far it has come since. */

    /* The block as far as it has been walked. */
    int64_t depth;
    unsigned iterations;
    uint64_t nests;
    /* Its latest iterations of an inner loop that has repeated before, which may become a fold. */
    struct inner_loop {
        uint64_t opener; /* 0 if there are none. */
        int64_t depth;
        size_t first;
        unsigned iterations;
    } inner;

    ARRAY_OF(struct cadence) cadences; /* By segment. */
    struct samples samples;
    uint64_t latest_repeat; /* Its offset. */
};

/* Decodes `decoder->chunk`, or holds it back. What precedes an invalid record is still sent. A
   description is never held, so its writer gets an answer. */
enum read_status read_chunk(struct hold *hold, struct decoder *decoder, struct position *position);

/* Sends all that is held of a stream. */
enum read_status release_hold(struct hold *hold, struct decoder *decoder,
                              const struct position *position);

void hold_free(struct hold *hold);

#endif
