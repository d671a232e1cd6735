/*
 * slab.h - blocks whose sizes are powers of two, for one thread at a time.
 *
 * The point table makes millions of small blocks and always knows their sizes. Here they need no
 * header, never straddle a cache line needlessly, lie on huge pages, and are freed all at once.
 */
#ifndef SD3_ENGINE_SLAB_H
#define SD3_ENGINE_SLAB_H

#include "base/array.h"
#include "base/compiler.h"

enum {
    SLAB_ORDERS = 48
};

struct spare_block {
    struct spare_block *next;
};

/* All zero is an empty slab. */
struct slab {
    struct spare_block *spare[SLAB_ORDERS];
    char *outgrown[SLAB_ORDERS]; /* A spare block that waits for its neighbour. */
    char *unused;
    size_t unused_bytes;
    size_t total_bytes;
    ARRAY_OF(void *) chunks;
};

void sd3i_slab_destroy(struct slab *slab);
void *sd3i_slab_carve(struct slab *slab, unsigned order);

/* Gives back a block whose owner has just taken one twice as large. Its neighbours are likely to do
   the same, so two such blocks are joined to serve the next. */
void sd3i_slab_give_outgrown(struct slab *slab, void *block, unsigned order);

/* A block of 2^order bytes, where order >= 4, or NULL. */
static inline void *slab_take(struct slab *slab, unsigned order)
{
    struct spare_block *block = slab->spare[order];
    if (!block)
        return sd3i_slab_carve(slab, order);
    slab->spare[order] = block->next;
    return block;
}

static inline void slab_give(struct slab *slab, void *block, unsigned order)
{
    struct spare_block *spare = block;
    spare->next = slab->spare[order];
    slab->spare[order] = spare;
}

#endif
