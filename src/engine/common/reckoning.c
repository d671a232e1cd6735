#include "engine/common/reckoning.h"

#include "resources/account.h"

struct aside {
    struct records records;
    struct aside *earlier;
};

void sd3i_start_reckoning(struct records *records, struct aside **aside)
{
    if (records->status)
        return;
    struct records fresh;
    struct aside *latest = sd3i_records_init(&fresh) ? sd3i_malloc(sizeof *latest) : NULL;
    if (!latest) {
        sd3i_records_destroy(&fresh);
        sd3i_records_fail(records, SD3_E_MEMORY);
        return;
    }
    *latest = (struct aside){*records, *aside};
    *aside = latest;
    *records = fresh;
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
        sd3i_records_fail(records, SD3_E_LIMIT);
    sd3i_records_add(records, type, record);
}

static void resume_earlier(struct records *records, struct aside **aside)
{
    struct aside *latest = *aside;
    sd3i_records_destroy(records);
    *records = latest->records;
    *aside = latest->earlier;
    sd3i_free(latest);
}

void sd3i_end_reckoning(struct records *records, struct aside **aside, struct reckoning reckoning)
{
    struct aside *latest = *aside;
    if (records->status || !latest)
        return;
    for (unsigned type = 0; type < RECORD_TYPES; type++)
        for (size_t i = 0; i < record_table_capacity(&records->of[type]); i++)
            if (records->of[type].slots[i].key != RECORD_VACANT)
                add_reckoned(&latest->records, type, records->of[type].slots[i], reckoning);
    resume_earlier(records, aside);
}

void sd3i_salvage_records(struct records *records, struct aside **aside)
{
    /* Those of an unfinished reckoning lack its correction. */
    while (*aside)
        resume_earlier(records, aside);
    sd3i_records_thaw(records);
}

void sd3i_aside_destroy(struct aside *aside)
{
    for (struct aside *earlier; aside; aside = earlier) {
        earlier = aside->earlier;
        sd3i_records_destroy(&aside->records);
        sd3i_free(aside);
    }
}
