#include "engine/reckoning.h"

void sd3i_start_reckoning(struct records *records, struct records *aside)
{
    if (records->status)
        return;
    *aside = *records;
    if (sd3i_records_init(records))
        return;
    sd3i_records_destroy(records);
    *records = *aside;
    *aside = (struct records){0};
    records->status = SD3_E_MEMORY;
}

static uint64_t without_skip(uint64_t distance, uint64_t skipped)
{
    return distance > skipped ? distance - skipped : distance;
}

static void add_reckoned(struct records *records, unsigned type, struct record record,
                         struct reckoning reckoning)
{
    sd3_dependence fields = record_key_fields(record.key);
    if (fields.carried && fields.loop == reckoning.loop) {
        record.min_distance = without_skip(record.min_distance, reckoning.skipped);
        record.max_distance = without_skip(record.max_distance, reckoning.skipped);
    }
    if (type != LATE_FREE && __builtin_mul_overflow(record.bytes, reckoning.times, &record.bytes))
        records->status = SD3_E_LIMIT;
    sd3i_records_add(records, type, record);
}

void sd3i_end_reckoning(struct records *records, struct records *aside, struct reckoning reckoning)
{
    if (records->status || !aside->of->slots)
        return;
    for (unsigned type = 0; type < RECORD_TYPES; type++)
        for (size_t i = 0; i < record_table_capacity(&records->of[type]); i++)
            if (records->of[type].slots[i].key != RECORD_VACANT)
                add_reckoned(aside, type, records->of[type].slots[i], reckoning);
    sd3i_records_destroy(records);
    *records = *aside;
    *aside = (struct records){0};
}
