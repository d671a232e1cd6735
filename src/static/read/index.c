#include "static/read/index.h"

#include "base/compiler.h"

#include <stdlib.h>

struct index_slot {
    uintptr_t key;
    uint32_t number;
};

static struct index_slot *slot_for(const struct index *index, uintptr_t key)
{
    size_t at = hash_u64(key) >> (64 - index->bits);
    while (index->slots[at].key && index->slots[at].key != key)
        at = (at + 1) & (((size_t)1 << index->bits) - 1);
    return &index->slots[at];
}

static bool grow(struct index *index)
{
    struct index larger = {.count = index->count, .bits = index->slots ? index->bits + 2 : 6};
    larger.slots = calloc((size_t)1 << larger.bits, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; index->slots && i < (size_t)1 << index->bits; i++)
        if (index->slots[i].key)
            *slot_for(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

bool sd3i_index_put(struct index *index, uintptr_t key, uint32_t number)
{
    if ((!index->slots || index->count * 2 >= (size_t)1 << index->bits) && !grow(index))
        return false;
    struct index_slot *slot = slot_for(index, key);
    index->count += !slot->key;
    *slot = (struct index_slot){key, number};
    return true;
}

uint32_t sd3i_index_get(const struct index *index, uintptr_t key)
{
    if (!index->slots)
        return NO_NODE;
    const struct index_slot *slot = slot_for(index, key);
    return slot->key ? slot->number : NO_NODE;
}
