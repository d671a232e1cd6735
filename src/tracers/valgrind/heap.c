/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The program's heap. Valgrind's arena spends 32 bytes or more on each block, and the analyzer pays
 * many times over for every line that blocks cover. So small ones lie side by side on *shelves*,
 * which the arena provides.
 */
#include "tool.h"

#include <pub_tool_hashtable.h>
#include <pub_tool_replacemalloc.h>

#include <linux/mman.h>

enum {
    /* Sizes round up as in glibc, so a program has the room to spare that it is used to. */
    SPARE_BYTES = 8,
    SMALLEST_SLOT = 32,
    LARGEST_SLOT = 512,
    SHELF_BYTES = 1 << 16,
    /* The arena maps so large a block by itself, and its other blocks stay evenly spaced. */
    STOCK_BYTES = 8 << 20,
    WORD_BITS = 64
};

/* It begins as a VgHashNode, and lies apart from its slots, out of the program's reach. */
struct shelf {
    struct shelf *next_in_table;
    Addr start;
    struct shelf *next, *previous; /* Among the empty ones, or those of its size with room. */
    UInt slot_size;
    UInt live;
    UInt full_words; /* So many at the start of `taken` have no slot left. */
    uint64_t taken[SHELF_BYTES / SMALLEST_SLOT / WORD_BITS];
};

static VgHashTable *shelves;
static struct shelf *empty_shelves;
static struct shelf *open_shelves[LARGEST_SLOT / LEAST_ALIGNMENT + 1];

static struct shelf **open_like(SizeT slot_size)
{
    return &open_shelves[slot_size / LEAST_ALIGNMENT];
}

static void open_shelf(struct shelf *shelf)
{
    struct shelf **first = open_like(shelf->slot_size);
    shelf->previous = NULL;
    shelf->next = *first;
    if (*first)
        (*first)->previous = shelf;
    *first = shelf;
}

static void close_shelf(const struct shelf *shelf)
{
    *(shelf->previous ? &shelf->previous->next : open_like(shelf->slot_size)) = shelf->next;
    if (shelf->next)
        shelf->next->previous = shelf->previous;
}

static bool is_full(const struct shelf *shelf)
{
    return (shelf->live + 1) * shelf->slot_size > SHELF_BYTES;
}

static struct shelf *new_shelf(void)
{
    static Addr next, end;
    if (next == end) {
        Addr stock = (Addr)VG_(cli_malloc)(LEAST_ALIGNMENT, STOCK_BYTES + SHELF_BYTES);
        if (!stock)
            return NULL;
        next = VG_ROUNDUP(stock, SHELF_BYTES);
        end = next + STOCK_BYTES;
    }
    struct shelf *shelf = VG_(calloc)("sd3.shelf", 1, sizeof *shelf);
    shelf->start = next;
    next += SHELF_BYTES;
    if (!shelves)
        shelves = VG_(HT_construct)("sd3.shelves");
    VG_(HT_add_node)(shelves, shelf);
    return shelf;
}

static bool add_shelf(SizeT slot_size)
{
    struct shelf *shelf = empty_shelves ? empty_shelves : new_shelf();
    if (!shelf)
        return false;
    empty_shelves = shelf->next;
    shelf->slot_size = (UInt)slot_size;
    open_shelf(shelf);
    return true;
}

static struct shelf *shelf_of(const void *block)
{
    return shelves ? VG_(HT_lookup)(shelves, VG_ROUNDDN(block, SHELF_BYTES)) : NULL;
}

void *heap_take(SizeT size, SizeT alignment)
{
    if (size > LARGEST_SLOT - SPARE_BYTES || alignment > LEAST_ALIGNMENT)
        return VG_(cli_malloc)(alignment, size);
    SizeT slot_size = VG_ROUNDUP(size + SPARE_BYTES, LEAST_ALIGNMENT);
    slot_size = slot_size < SMALLEST_SLOT ? SMALLEST_SLOT : slot_size;
    if (!*open_like(slot_size) && !add_shelf(slot_size))
        return NULL;
    struct shelf *shelf = *open_like(slot_size);
    while (shelf->taken[shelf->full_words] == UINT64_MAX)
        shelf->full_words++;
    uint64_t *word = &shelf->taken[shelf->full_words];
    SizeT slot = (SizeT)shelf->full_words * WORD_BITS + (SizeT)__builtin_ctzll(~*word);
    *word |= *word + 1;
    shelf->live++;
    if (is_full(shelf))
        close_shelf(shelf);
    return (void *)(shelf->start + slot * slot_size);
}

SizeT heap_size_of(void *block)
{
    const struct shelf *shelf = shelf_of(block);
    return shelf ? shelf->slot_size : VG_(cli_malloc_usable_size)(block);
}

void heap_give(void *block)
{
    struct shelf *shelf = shelf_of(block);
    if (!shelf) {
        VG_(cli_free)(block);
        return;
    }
    UInt offset = (UInt)((Addr)block - shelf->start), slot = offset / shelf->slot_size;
    uint64_t bit = UINT64_C(1) << slot % WORD_BITS;
    tl_assert(offset % shelf->slot_size == 0 && shelf->taken[slot / WORD_BITS] & bit);
    shelf->taken[slot / WORD_BITS] ^= bit;
    if (slot / WORD_BITS < shelf->full_words)
        shelf->full_words = slot / WORD_BITS;
    if (is_full(shelf))
        open_shelf(shelf);
    /* The last open one stays, or a single block could come and go with a shelf each time. */
    if (--shelf->live > 0 || (!shelf->next && !shelf->previous))
        return;
    close_shelf(shelf);
    syscall(SYS_madvise, shelf->start, (long)SHELF_BYTES, (long)MADV_DONTNEED);
    shelf->next = empty_shelves;
    empty_shelves = shelf;
}
