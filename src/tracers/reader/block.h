/* block.h - records that are held back, to be compared with later ones and sent. */
#ifndef SD3_READER_BLOCK_H
#define SD3_READER_BLOCK_H

#include "tracers/reader/decoder.h"

/* Records of an inner loop that came so many times in a row, and are kept once. */
struct fold {
    size_t first;
    size_t end;
    uint64_t times;
};

/* A place in what the block stands for. All zero is its start. */
struct place {
    size_t word;
    size_t fold;   /* The first that is not over, */
    uint64_t time; /* and how often it has passed. */
};

/* All zero is empty. Its records are whole and valid, and none is the runtime's own. */
struct held_block {
    uint64_t *words;
    size_t count;
    size_t capacity;
    ARRAY_OF(struct fold) folds;
};

static inline struct place block_end(const struct held_block *block)
{
    return (struct place){block->count, block->folds.count, 0};
}

/* If the next few words are those at the place, which is not the end, moves both past them. Each
   then stops only where a record of the block or the caller's words end. */
bool block_match(const struct held_block *block, struct place *place, uint64_t **next,
                 const uint64_t *end);

enum read_status block_send(const struct held_block *block, struct decoder *decoder,
                            struct place end);

/* Sends the whole block as one repeat. */
enum read_status block_repeat(const struct held_block *block, struct decoder *decoder,
                              uint64_t times);

void block_free(struct held_block *block);

#endif
