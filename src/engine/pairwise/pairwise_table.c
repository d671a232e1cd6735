#include "engine/pairwise/pairwise_table.h"

#include "resources/account.h"

#include <string.h>

enum {
    LEAST_CAPACITY = 8,
    GREATEST_CAPACITY = 1 << 30,
    /* A table with less than this share in use is cheaper to free than to wipe. */
    SPARSE_SHARE = 64
};

static size_t slot_count(const struct word_table *table)
{
    return 2 * (size_t)table->capacity;
}

static uint32_t *slot_for(const struct word_table *table, uint64_t word)
{
    size_t at = word * UINT64_C(0x9e3779b97f4a7c15) >> (63 - __builtin_ctz(table->capacity));
    while (table->slots[at] && table->entries[table->slots[at] - 1].word != word)
        at = (at + 1) & (slot_count(table) - 1);
    return &table->slots[at];
}

static void free_cells(struct word_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        sd3i_free(table->entries[i].cell);
}

void sd3i_word_table_destroy(struct word_table *table)
{
    free_cells(table);
    sd3i_free(table->entries);
    sd3i_free(table->slots);
    *table = (struct word_table){0};
}

void sd3i_word_table_clear(struct word_table *table)
{
    if (!table->count)
        return;
    if (table->count < table->capacity / SPARSE_SHARE) {
        sd3i_word_table_destroy(table);
        return;
    }
    free_cells(table);
    memset(table->slots, 0, slot_count(table) * sizeof *table->slots);
    table->count = 0;
}

/* Drops the empty entries. The others must fit in `capacity`, which is no less than before. */
static bool rebuild(struct word_table *table, uint32_t capacity)
{
    struct word_entry *entries = sd3i_reallocarray(table->entries, capacity, sizeof *entries);
    if (!entries)
        return false;
    table->entries = entries;
    uint32_t *slots = sd3i_calloc(2 * (size_t)capacity, sizeof *slots);
    if (!slots)
        return false;
    sd3i_free(table->slots);

    size_t old_count = table->count;
    *table = (struct word_table){.entries = entries, .slots = slots, .capacity = capacity};
    for (size_t i = 0; i < old_count; i++) {
        if (entries[i].cell) {
            entries[table->count++] = entries[i];
            *slot_for(table, entries[i].word) = table->count;
        }
    }
    return true;
}

static NOINLINE bool make_room(struct word_table *table, uint64_t more)
{
    uint64_t in_use = 0;
    for (size_t i = 0; i < table->count; i++)
        in_use += table->entries[i].cell != NULL;
    uint64_t capacity = max_u64(table->capacity, LEAST_CAPACITY);
    while (capacity < in_use + in_use / 4 + more)
        capacity *= 2;
    return sd3i_fits_limit(more * sizeof *table->entries) && capacity <= GREATEST_CAPACITY &&
           rebuild(table, (uint32_t)capacity);
}

bool sd3i_word_table_reserve(struct word_table *table, uint64_t more)
{
    return more <= table->capacity - table->count || make_room(table, more);
}

struct word_entry *sd3i_word_table_enter(struct word_table *table, uint64_t word)
{
    uint32_t *slot = slot_for(table, word);
    if (!*slot) {
        table->entries[table->count++] = (struct word_entry){.word = word};
        *slot = table->count;
    }
    return &table->entries[*slot - 1];
}

struct word_entry *sd3i_word_table_find(const struct word_table *table, uint64_t word)
{
    uint32_t slot = table->count ? *slot_for(table, word) : 0;
    return slot && table->entries[slot - 1].cell ? &table->entries[slot - 1] : NULL;
}
