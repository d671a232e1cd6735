/* Counts keys in a hash table with open addressing that doubles as it fills, then looks keys up. */
#include "common.h"

#include <stdio.h>

/* A key of 0 marks an empty slot. */
struct slot {
    uint64_t key;
    uint32_t count;
};

struct table {
    struct slot *slots;
    size_t capacity;
    size_t used;
};

static size_t hash(uint64_t key)
{
    key *= 0x9e3779b97f4a7c15u;
    return key ^ key >> 32;
}

static struct slot *find(const struct table *table, uint64_t key)
{
    size_t at = hash(key) & (table->capacity - 1);
    while (table->slots[at].key != 0 && table->slots[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->slots[at];
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity *= 2;
    table->slots = allocate(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key != 0)
            *find(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

static void add(struct table *table, uint64_t key)
{
    if (table->used * 10 >= table->capacity * 7)
        grow(table);
    struct slot *slot = find(table, key);
    if (slot->key == 0) {
        slot->key = key;
        table->used++;
    }
    slot->count++;
}

int main(int argc, char **argv)
{
    uint32_t keys = (uint32_t)size_argument(argc, argv, 600000);
    struct table table = {allocate(16, sizeof(struct slot)), 16, 0};
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 3 * keys; i++)
        add(&table, 1 + next_random(&seed) % keys);
    unsigned long found = 0;
    for (uint32_t i = 0; i < 3 * keys; i++)
        found += find(&table, 1 + next_random(&seed) % (2 * keys))->count;
    printf("%zu keys, %lu found\n", table.used, found);
    free(table.slots);
    return 0;
}
