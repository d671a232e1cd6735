#include "merge/pieces.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

static inline int compare_keys(const struct piece *a, const struct piece *b)
{
    ORDER_BY(a->major, b->major);
    int order = a->name ? strcmp(a->name, b->name) : 0;
    return order ? order : compare_u64(a->minor, b->minor);
}

static int compare_pieces(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    int order = compare_keys(a, b);
    if (order)
        return order;
    ORDER_BY(a->part, b->part);
    ORDER_BY(a->tag, b->tag);
    return compare_u64((uintptr_t)a->item, (uintptr_t)b->item);
}

size_t sd3i_sort_pieces(pieces *list)
{
    if (list->count == 0)
        return 0;
    qsort(list->items, list->count, sizeof *list->items, compare_pieces);
    size_t groups = 1;
    for (size_t i = 1; i < list->count; i++)
        groups += compare_keys(&list->items[i - 1], &list->items[i]) != 0;
    return groups;
}

bool sd3i_next_group(const pieces *list, struct group *group)
{
    if (list->count == 0 || group->end == list->items + list->count)
        return false;
    group->first = group->end ? group->end : list->items;
    for (group->end = group->first + 1; group->end < list->items + list->count; group->end++)
        if (compare_keys(group->first, group->end) != 0)
            break;
    return true;
}
