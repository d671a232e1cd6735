#include "engine/points/slab.h"

#include "resources/account.h"

enum {
    SHELF_BYTES = 16 << 10,
    CHUNK_SHELVES = CHUNK_BYTES / SHELF_BYTES
};

struct link {
    struct link *next;
    struct link *previous;
};

/* A chunk is aligned to its size, and describes its shelves in the place of the first. */
struct shelf {
    struct link link;
    void *spare; /* Each spare block points to the next. */
    uint16_t live;
    uint16_t capacity;
};

_Static_assert(CHUNK_SHELVES * sizeof(struct shelf) <= SHELF_BYTES, "descriptions fit a shelf");

static void push(struct link **list, struct link *link)
{
    *link = (struct link){.next = *list};
    if (*list)
        (*list)->previous = link;
    *list = link;
}

static void detach(struct link **list, const struct link *link)
{
    *(link->previous ? &link->previous->next : list) = link->next;
    if (link->next)
        link->next->previous = link->previous;
}

void sd3i_slab_destroy(struct slab *slab)
{
    for (struct link *block = slab->large, *next; block; block = next) {
        next = block->next;
        sd3i_free(block);
    }
    for (size_t i = 0; i < slab->chunks.count; i++)
        sd3i_give_chunk(slab->chunks.items[i], i ? CHUNK_BYTES : slab->first_shelves * SHELF_BYTES);
    sd3i_free((void *)slab->chunks.items);
    *slab = (struct slab){0};
}

static char *chunk_of(void *address)
{
    return (char *)address - (uintptr_t)address % CHUNK_BYTES;
}

static void add_shelves(struct slab *slab, void *chunk, size_t first, size_t end)
{
    while (end-- > first)
        push(&slab->empty, &((struct shelf *)chunk)[end].link);
}

/* A small table needs little of its first chunk, so that one is used shelf by shelf. */
static bool grow(struct slab *slab)
{
    size_t count = slab->chunks.count;
    if (count == 0 || slab->first_shelves == CHUNK_SHELVES) {
        void *chunk = ARRAY_RESERVE(slab->chunks, count + 1)
                          ? sd3i_take_chunk(count ? CHUNK_BYTES : SHELF_BYTES)
                          : NULL;
        if (!chunk)
            return false;
        slab->chunks.items[slab->chunks.count++] = chunk;
        if (count) {
            add_shelves(slab, chunk, 1, CHUNK_SHELVES);
            return true;
        }
        slab->first_shelves = 1;
    }
    if (!sd3i_use_more_of_chunk(SHELF_BYTES))
        return false;
    add_shelves(slab, slab->chunks.items[0], slab->first_shelves, slab->first_shelves + 1);
    slab->first_shelves++;
    return true;
}

static struct link **open_shelves(struct slab *slab, size_t size)
{
    unsigned order = slab_step_order(size);
    return &slab->open[(size_t)4 * (order - slab_step_order(1)) + ((size - 1) >> order)];
}

static bool open_shelf(struct slab *slab, size_t size)
{
    while (!slab->empty)
        if (!grow(slab))
            return false;
    struct shelf *shelf = (struct shelf *)slab->empty;
    detach(&slab->empty, &shelf->link);
    *shelf = (struct shelf){.capacity = (uint16_t)(SHELF_BYTES / (uint32_t)size)};
    push(open_shelves(slab, size), &shelf->link);
    return true;
}

static void *take_large(struct slab *slab, size_t size)
{
    struct link *link = sd3i_malloc(sizeof *link + size);
    if (!link)
        return NULL;
    push(&slab->large, link);
    slab->live_bytes += size;
    return link + 1;
}

void *sd3i_slab_take(struct slab *slab, size_t size)
{
    size = slab_rounded(size);
    if (size > LARGEST_SHELVED)
        return take_large(slab, size);
    struct link **open = open_shelves(slab, size);
    if (!*open && !open_shelf(slab, size))
        return NULL;

    /* With no spares, the live blocks are the first ones. */
    struct shelf *shelf = (struct shelf *)*open;
    void *block = shelf->spare;
    if (block) {
        shelf->spare = *(void **)block;
        __builtin_prefetch(shelf->spare ? shelf->spare : block);
    } else {
        char *chunk = chunk_of(shelf);
        block = chunk + (shelf - (struct shelf *)chunk) * SHELF_BYTES + shelf->live * size;
    }
    if (++shelf->live == shelf->capacity)
        detach(open, &shelf->link);
    slab->live_bytes += size;
    return block;
}

void sd3i_slab_give(struct slab *slab, void *block, size_t size)
{
    size = slab_rounded(size);
    slab->live_bytes -= size;
    if (size > LARGEST_SHELVED) {
        struct link *link = (struct link *)block - 1;
        detach(&slab->large, link);
        sd3i_free(link);
        return;
    }
    struct shelf *shelf =
        (struct shelf *)chunk_of(block) + (uintptr_t)block % CHUNK_BYTES / SHELF_BYTES;
    *(void **)block = shelf->spare;
    shelf->spare = block;
    if (shelf->live-- == shelf->capacity) {
        push(open_shelves(slab, size), &shelf->link);
    } else if (shelf->live == 0) {
        detach(open_shelves(slab, size), &shelf->link);
        push(&slab->empty, &shelf->link);
    }
}
