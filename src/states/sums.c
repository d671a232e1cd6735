#include "states/sums.h"

#include "resources/account.h"

#include <string.h>

size_t sd3i_sum_place(const sum_list *list, uint32_t key)
{
    size_t first = 0;
    for (size_t count = list->count; count > 0;) {
        size_t half = count / 2;
        bool is_beyond = list->items[first + half].key < key;
        first += is_beyond ? half + 1 : 0;
        count = is_beyond ? count - half - 1 : half;
    }
    return first;
}

bool sd3i_sum_add(sum_table *table, size_t index, uint32_t key, const struct sum *part)
{
    if (!ARRAY_RESERVE(*table, index + 1))
        return false;
    sum_list *list = &table->items[index];
    size_t at = sd3i_sum_place(list, key);
    if (at == list->count || list->items[at].key != key) {
        if (!ARRAY_RESERVE(*list, list->count + 1))
            return false;
        memmove(&list->items[at + 1], &list->items[at], (list->count++ - at) * sizeof *part);
        list->items[at] = (struct sum){key, part->site, {0}};
    }
    struct sum *sum = &list->items[at];
    sum->site = part->site < sum->site ? part->site : sum->site;
    add_values(sum, part);
    return true;
}

bool sd3i_sum_add_all(sum_table *table, const sum_table *parts)
{
    for (size_t index = 0; index < parts->capacity; index++) {
        const sum_list *list = &parts->items[index];
        for (size_t i = 0; i < list->count; i++)
            if (!sd3i_sum_add(table, index, list->items[i].key, &list->items[i]))
                return false;
    }
    return true;
}

void sd3i_sum_table_destroy(sum_table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        sd3i_free(table->items[i].items);
    sd3i_free(table->items);
}
