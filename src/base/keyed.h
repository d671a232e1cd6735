/* keyed.h - lists of pointers, sorted by a number. */
#ifndef SD3_BASE_KEYED_H
#define SD3_BASE_KEYED_H

#include "base/array.h"
#include "base/compiler.h"

#include <stdlib.h>

struct keyed {
    uint64_t key;
    void *item;
};

typedef ARRAY_OF(struct keyed) keyed_list;

static inline int compare_keys(const void *a, const void *b)
{
    return compare_u64(((const struct keyed *)a)->key, ((const struct keyed *)b)->key);
}

/* Most lists are so short that qsort's calls would be a large share of a nest's cost. */
static inline void sort_by_key(struct keyed *list, size_t count)
{
    enum {
        SHORT_LIST = 48
    };
    if (count > SHORT_LIST) {
        qsort(list, count, sizeof *list, compare_keys);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct keyed moving = list[i];
        size_t at = i;
        for (; at > 0 && list[at - 1].key > moving.key; at--)
            list[at] = list[at - 1];
        list[at] = moving;
    }
}

#endif
