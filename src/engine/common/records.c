#include "engine/common/records.h"

#include "resources/account.h"

enum {
    FIRST_SHIFT = 64 - 4,
    /* Tables stay sparse while they are small, so that the first probe nearly always hits. */
    SPARSE_UP_TO = 1 << 14
};

static bool table_init(struct record_table *table, unsigned shift)
{
    *table = (struct record_table){.shift = shift};
    size_t capacity = record_table_capacity(table);
    table->slots = sd3i_aligned_alloc(64, capacity * sizeof *table->slots);
    for (size_t i = 0; table->slots && i < capacity; i++)
        table->slots[i] = (struct record){.key = RECORD_VACANT, .min_distance = UINT64_MAX};
    return table->slots;
}

bool sd3i_records_init(struct records *records)
{
    *records = (struct records){0};
    for (unsigned type = 0; type < RECORD_TYPES; type++)
        if (!table_init(&records->of[type], FIRST_SHIFT))
            return false;
    return true;
}

void sd3i_records_destroy(struct records *records)
{
    for (unsigned type = 0; type < RECORD_TYPES; type++)
        sd3i_free((records->status ? records->frozen : records->of)[type].slots);
}

void sd3i_records_fail(struct records *records, sd3_status status)
{
    /* Every lookup misses here, so the quick one needs no test. */
    static const struct record vacant[] = {{RECORD_VACANT}, {RECORD_VACANT}};
    if (records->status)
        return;
    records->status = status;
    for (unsigned type = 0; type < RECORD_TYPES; type++) {
        records->frozen[type] = records->of[type];
        records->of[type] = (struct record_table){(struct record *)vacant, .shift = 64 - 1};
    }
}

void sd3i_records_thaw(struct records *records)
{
    if (!is_interruption(records->status))
        return;
    records->status = SD3_OK;
    for (unsigned type = 0; type < RECORD_TYPES; type++)
        records->of[type] = records->frozen[type];
}

static struct record *slot_for(const struct record_table *table, uint64_t key)
{
    size_t at = record_home(table, key);
    while (table->slots[at].key != key && table->slots[at].key != RECORD_VACANT)
        at = (at + 1) & (record_table_capacity(table) - 1);
    return &table->slots[at];
}

static bool table_grow(struct record_table *table)
{
    struct record_table grown;
    if (!table_init(&grown, table->shift - 1))
        return false;
    for (size_t i = 0; i < record_table_capacity(table); i++)
        if (table->slots[i].key != RECORD_VACANT)
            *slot_for(&grown, table->slots[i].key) = table->slots[i];
    grown.count = table->count;
    sd3i_free(table->slots);
    *table = grown;
    return true;
}

struct record *sd3i_records_probe(struct records *records, unsigned type, uint64_t key)
{
    struct record_table *table = &records->of[type];
    struct record *slot = slot_for(table, key);
    if (slot->key == key) {
        /* The record in use takes the home slot. Every slot between the two is occupied, so the
           one that it displaces can still be found. */
        struct record *home = &table->slots[record_home(table, key)];
        struct record displaced = *home;
        *home = *slot;
        *slot = displaced;
        return home;
    }

    if (records->status)
        return &records->discarded;
    size_t capacity = record_table_capacity(table);
    if (table->count >= capacity / (capacity <= SPARSE_UP_TO ? 8 : 2)) {
        if (!table_grow(table)) {
            sd3i_records_fail(records, SD3_E_MEMORY);
            return &records->discarded;
        }
        slot = slot_for(table, key);
    }
    table->count++;
    slot->key = key;
    return slot;
}

void sd3i_records_add(struct records *records, unsigned type, struct record found)
{
    struct record *record = records_at(records, type, found.key);
    if (type != LATE_FREE && __builtin_add_overflow(record->bytes, found.bytes, &record->bytes))
        sd3i_records_fail(records, SD3_E_LIMIT);
    record->min_distance = min_u64(record->min_distance, found.min_distance);
    record->max_distance = max_u64(record->max_distance, found.max_distance);
}

/* A table is walked in the order of its hashes. If the one that takes its records grew only as they
   came, they would crowd its first slots, and each would probe past all the others. */
static void make_room(struct records *records, unsigned type, const struct record_table *from)
{
    struct record_table *table = &records->of[type];
    while (!records->status && record_table_capacity(from) > SPARSE_UP_TO &&
           (table->shift > from->shift ||
            table->count + from->count > record_table_capacity(table) / 4 * 3))
        if (!table_grow(table))
            sd3i_records_fail(records, SD3_E_MEMORY);
}

void sd3i_records_merge(struct records *records, const struct records *from)
{
    if (from->status)
        sd3i_records_fail(records, from->status);
    for (unsigned type = 0; type < RECORD_TYPES; type++) {
        make_room(records, type, &from->of[type]);
        for (size_t i = 0; i < record_table_capacity(&from->of[type]); i++)
            if (from->of[type].slots[i].key != RECORD_VACANT)
                sd3i_records_add(records, type, from->of[type].slots[i]);
    }
}
