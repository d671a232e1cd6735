#include "base/array.h"

#include "base/heap.h"

#include <string.h>

bool sd3i_array_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t doubled = *capacity ? 2 * *capacity : 4, grown = doubled < wanted ? wanted : doubled;
    char *items;
    memcpy((void *)&items, items_field, sizeof items);
    /* A leap is to a high id. Most of that room stays unused, and calloc need not touch it. */
    bool leaps = grown > doubled;
    char *moved =
        leaps ? sd3i_calloc(grown, item_size) : sd3i_reallocarray(items, grown, item_size);
    if (!moved)
        return false;
    if (!leaps) {
        memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    } else if (items) {
        memcpy(moved, items, *capacity * item_size);
        sd3i_free(items);
    }
    memcpy(items_field, (void *)&moved, sizeof moved);
    *capacity = grown;
    return true;
}
