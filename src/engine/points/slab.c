#include "engine/points/slab.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    FIRST_CHUNK = 16 << 10,
    HUGE_PAGE = 2 << 20,
    LARGEST_CHUNK = 32 << 20
};

void sd3i_slab_destroy(struct slab *slab)
{
    for (size_t i = 0; i < slab->chunks.count; i++)
        free(slab->chunks.items[i]);
    free((void *)slab->chunks.items);
}

/* Each chunk is as large as all before it, so sizes stay multiples of their alignment. */
static bool add_chunk(struct slab *slab, size_t wanted)
{
    size_t size = FIRST_CHUNK;
    while (size < wanted || size < min_u64(slab->total_bytes, LARGEST_CHUNK))
        size *= 2;
    char *chunk = aligned_alloc(size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, size);
    if (!chunk || !ARRAY_PUSH(slab->chunks, chunk)) {
        free(chunk);
        return false;
    }
    if (size >= HUGE_PAGE)
        madvise(chunk, size, MADV_HUGEPAGE);
    slab->unused = chunk;
    slab->unused_bytes = size;
    slab->total_bytes += size;
    return true;
}

void *sd3i_slab_carve(struct slab *slab, unsigned order)
{
    size_t size = (size_t)1 << order;
    size_t carved = max_u64(size, CACHE_LINE);
    if (carved > slab->unused_bytes && !add_chunk(slab, carved))
        return NULL;
    char *block = slab->unused;
    slab->unused += carved;
    slab->unused_bytes -= carved;
    for (size_t offset = carved - size; offset > 0; offset -= size)
        slab_give(slab, block + offset, order);
    return block;
}

void sd3i_slab_give_outgrown(struct slab *slab, void *block, unsigned order)
{
    char *waiting = slab->outgrown[order];
    size_t size = (size_t)1 << order;
    slab->outgrown[order] = block;
    if (!waiting)
        return;
    bool adjacent = size >= CACHE_LINE && waiting + size == block;
    if (adjacent)
        slab->outgrown[order] = NULL;
    slab_give(slab, waiting, order + adjacent);
}
