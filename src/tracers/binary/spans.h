/* spans.h - sorted arrays whose items each begin with an address. */
#ifndef SD3_BINARY_SPANS_H
#define SD3_BINARY_SPANS_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdlib.h>

struct span {
    uint64_t address;
    uint64_t size;
};

static inline bool span_holds(struct span span, uint64_t address)
{
    return address - span.address < span.size;
}

static inline int compare_addresses(const void *a, const void *b)
{
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline size_t count_up_to(const void *items, size_t count, size_t size, uint64_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline void *item_at(void *items, size_t count, size_t size, uint64_t address)
{
    return count ? bsearch(&address, items, count, size, compare_addresses) : NULL;
}

/* Each item's second word is its size. */
static inline void *item_around(void *items, size_t count, size_t size, uint64_t address)
{
    size_t before = count_up_to(items, count, size, address);
    uint64_t *item = before ? (uint64_t *)((char *)items + (before - 1) * size) : NULL;
    return item && address - item[0] < item[1] ? item : NULL;
}

#define ITEMS_OF(array) (array).items, (array).count, sizeof *(array).items
#define SORT_BY_ADDRESS(array) ((array).count ? qsort(ITEMS_OF(array), compare_addresses) : (void)0)

#endif
