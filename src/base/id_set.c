#include "base/id_set.h"

#include "base/compiler.h"

#include <string.h>

int sd3i_compare_ids(const void *a, const void *b)
{
    return compare_u64(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Where the id is, or belongs. */
static size_t place_of(const id_set *set, uint32_t id)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sd3i_id_set_has(const id_set *set, uint32_t id)
{
    size_t at = place_of(set, id);
    return at < set->count && set->items[at] == id;
}

bool sd3i_id_set_add(id_set *set, uint32_t id)
{
    size_t at = place_of(set, id);
    if (at < set->count && set->items[at] == id)
        return true;
    if (!ARRAY_RESERVE(*set, set->count + 1))
        return false;
    memmove(&set->items[at + 1], &set->items[at], (set->count++ - at) * sizeof id);
    set->items[at] = id;
    return true;
}
