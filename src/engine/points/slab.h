/*
 * slab.h - small blocks of known sizes, for one thread at a time.
 *
 * The point table makes millions of small blocks and always knows their sizes. Here they need no
 * header, lie on huge pages, and are freed all at once. A shelf holds blocks of one size, and once
 * empty may serve any other: whole arrays of lines change size together.
 */
#ifndef SD3_ENGINE_SLAB_H
#define SD3_ENGINE_SLAB_H

#include "base/array.h"
#include "base/compiler.h"

enum {
    SLAB_GRAIN = 16,
    SLAB_CLASSES = 28,
    LARGEST_SHELVED = 4096
};

struct link;

/* All zero is an empty slab. */
struct slab {
    struct link *open[SLAB_CLASSES]; /* Shelves with room. */
    struct link *empty;
    struct link *large; /* Blocks that fit no shelf. */
    size_t live_bytes;
    ARRAY_OF(void *) chunks;
    size_t first_shelves; /* Of the first chunk, that have been used. */
};

/* Leaves it empty. */
void sd3i_slab_destroy(struct slab *slab);

/* A block, or NULL. Up to LARGEST_SHELVED it is aligned to 16, 32 or 64 if its size is. */
void *sd3i_slab_take(struct slab *slab, size_t size);

/* `size` rounds as the one that the block was taken with. */
void sd3i_slab_give(struct slab *slab, void *block, size_t size);

/* Sizes go up by a grain, and later in four steps for each doubling. */
static inline unsigned slab_step_order(size_t size)
{
    return 61 - (unsigned)__builtin_clzll((size - 1) | (size_t)4 * SLAB_GRAIN);
}

static inline size_t slab_rounded(size_t size)
{
    return (((size - 1) >> slab_step_order(size)) + 1) << slab_step_order(size);
}

#endif
