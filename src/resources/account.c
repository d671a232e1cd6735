#include "resources/account.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

_Thread_local struct account *sd3i_open_account __attribute__((tls_model("initial-exec")));

enum {
    GRAIN = _Alignof(max_align_t),
    MALLOC_OVERHEAD = sizeof(size_t)
};

/* No system has more, and no sum of sizes below it wraps. */
#define LARGEST_BLOCK (SIZE_MAX / 4)

/* Precedes a block from the embedder's allocator, which wants to be told its size. */
struct header {
    size_t size;
    size_t offset; /* Of the block in what the allocator gave. */
};

_Static_assert(sizeof(struct header) <= GRAIN, "a header fits in any alignment");

static uint64_t in_use(const struct account *account)
{
    return atomic_load_explicit(&account->in_use, memory_order_relaxed);
}

/* It wraps, so it can subtract. A session with no threads needs no costly atomic addition. */
static void add(struct account *account, uint64_t bytes)
{
    if (account->threads_lineage)
        atomic_fetch_add_explicit(&account->in_use, bytes, memory_order_relaxed);
    else
        atomic_store_explicit(&account->in_use, in_use(account) + bytes, memory_order_relaxed);
}

static ALWAYS_INLINE bool charge(struct account *account, uint64_t bytes)
{
    for (uint64_t before = in_use(account); LIKELY(before + bytes <= account->limit);) {
        if (!account->threads_lineage) {
            add(account, bytes);
            return true;
        }
        if (atomic_compare_exchange_weak(&account->in_use, &before, before + bytes))
            return true;
    }
    account->has_met_limit = true;
    return false;
}

static void *take_from_embedder(struct account *account, size_t size, size_t alignment)
{
    if (!charge(account, size))
        return NULL;
    WITH_ACCOUNT(NULL);
    void *block = account->allocator.allocate(account->allocator.context, size, alignment);
    if (!block)
        add(account, -size);
    return block;
}

static void give_to_embedder(struct account *account, void *block, size_t size)
{
    WITH_ACCOUNT(NULL);
    account->allocator.release(account->allocator.context, block, size);
    add(account, -size);
}

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

static NOINLINE void *take_with_header(struct account *account, size_t size, size_t alignment)
{
    char *start = take_from_embedder(account, alignment + size, alignment);
    if (!start)
        return NULL;
    *header_of(start + alignment) = (struct header){size, alignment};
    return start + alignment;
}

static NOINLINE void give_with_header(struct account *account, void *block)
{
    struct header header = *header_of(block);
    give_to_embedder(account, (char *)block - header.offset, header.offset + header.size);
}

static size_t likely_cost(size_t size)
{
    return (size + MALLOC_OVERHEAD + GRAIN - 1) / GRAIN * GRAIN;
}

static size_t cost_of(void *block)
{
    return block ? malloc_usable_size(block) + MALLOC_OVERHEAD : 0;
}

/* Replaces what was charged for a block from malloc, or for NULL, by its true cost. */
static void *settle(struct account *account, void *block, size_t charged)
{
    size_t cost = cost_of(block);
    if (UNLIKELY(cost != charged))
        add(account, cost - charged);
    return block;
}

static bool multiply(size_t count, size_t item_size, size_t *size)
{
    return !__builtin_mul_overflow(count, item_size, size) && *size <= LARGEST_BLOCK;
}

void *sd3i_malloc(size_t size)
{
    struct account *account = sd3i_open_account;
    if (!account || size > LARGEST_BLOCK)
        return account ? NULL : malloc(size);
    if (account->allocator.allocate)
        return take_with_header(account, size, GRAIN);
    size_t cost = likely_cost(size);
    return charge(account, cost) ? settle(account, malloc(size), cost) : NULL;
}

void *sd3i_calloc(size_t count, size_t item_size)
{
    struct account *account = sd3i_open_account;
    size_t size;
    if (!account || !multiply(count, item_size, &size))
        return account ? NULL : calloc(count, item_size);
    if (account->allocator.allocate) {
        void *block = take_with_header(account, size, GRAIN);
        return block ? memset(block, 0, size) : NULL;
    }
    size_t cost = likely_cost(size);
    return charge(account, cost) ? settle(account, calloc(count, item_size), cost) : NULL;
}

void *sd3i_aligned_alloc(size_t alignment, size_t size)
{
    struct account *account = sd3i_open_account;
    if (!account || size > LARGEST_BLOCK)
        return account ? NULL : aligned_alloc(alignment, size);
    if (account->allocator.allocate)
        return take_with_header(account, size, max_u64(alignment, GRAIN));
    size_t cost = likely_cost(size);
    return charge(account, cost) ? settle(account, aligned_alloc(alignment, size), cost) : NULL;
}

char *sd3i_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = sd3i_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static void *move_with_header(struct account *account, void *block, size_t size)
{
    void *moved = take_with_header(account, size, GRAIN);
    if (moved && block) {
        memcpy(moved, block, min_u64(size, header_of(block)->size));
        give_with_header(account, block);
    }
    return moved;
}

void *sd3i_reallocarray(void *block, size_t count, size_t item_size)
{
    struct account *account = sd3i_open_account;
    size_t size;
    if (!multiply(count, item_size, &size))
        return NULL;
    if (!account)
        return realloc(block, size);
    if (account->allocator.allocate)
        return move_with_header(account, block, size);

    /* A large block is remapped, so the old and the new are not both there. */
    size_t before = cost_of(block), growth = max_u64(likely_cost(size), before) - before;
    if (!charge(account, growth))
        return NULL;
    void *moved = realloc(block, size);
    return settle(account, moved, moved ? before + growth : growth);
}

void sd3i_free(void *block)
{
    struct account *account = sd3i_open_account;
    if (!block)
        return;
    if (account && account->allocator.allocate) {
        give_with_header(account, block);
        return;
    }
    if (account)
        add(account, -cost_of(block));
    free(block);
}

bool sd3i_fits_limit(uint64_t bytes)
{
    struct account *account = sd3i_open_account;
    if (!account || in_use(account) + bytes <= account->limit)
        return true;
    account->has_met_limit = true;
    return false;
}

bool sd3i_is_near_limit(void)
{
    const struct account *account = sd3i_open_account;
    return account && in_use(account) > account->limit - account->limit / 4;
}

static void *map_chunk(bool is_huge)
{
    char *mapped = mmap(NULL, (size_t)2 * CHUNK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    /* The highest that fits adjoins the last chunk, so the kernel keeps one mapping for both. */
    char *chunk = mapped + CHUNK_BYTES - (uintptr_t)mapped % CHUNK_BYTES;
    munmap(mapped, (size_t)(chunk - mapped));
    munmap(chunk + CHUNK_BYTES, (size_t)(mapped + CHUNK_BYTES - chunk));
    madvise(chunk, CHUNK_BYTES, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return chunk;
}

void *sd3i_take_chunk(size_t used)
{
    struct account *account = sd3i_open_account;
    if (account && account->allocator.allocate)
        return take_from_embedder(account, CHUNK_BYTES, CHUNK_BYTES);
    if (!sd3i_use_more_of_chunk(used))
        return NULL;
    void *chunk = map_chunk(used == CHUNK_BYTES);
    if (!chunk && account)
        add(account, -used);
    return chunk;
}

bool sd3i_use_more_of_chunk(size_t more)
{
    struct account *account = sd3i_open_account;
    return !account || account->allocator.allocate || charge(account, more);
}

void sd3i_give_chunk(void *chunk, size_t used)
{
    struct account *account = sd3i_open_account;
    if (account && account->allocator.allocate) {
        give_to_embedder(account, chunk, CHUNK_BYTES);
        return;
    }
    munmap(chunk, CHUNK_BYTES);
    if (account)
        add(account, -used);
}
