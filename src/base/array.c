#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool sd3i_array_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity ? 2 * *capacity : 4;
    if (grown < wanted)
        grown = wanted;

    char *items;
    memcpy((void *)&items, items_field, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_field, (void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
