/*
 * records.h - the dependences found so far: the paper's conflict table.
 *
 * A record's key is (source site, sink site, scope) in one word, and each type has its own table.
 */
#ifndef SD3_ENGINE_COMMON_RECORDS_H
#define SD3_ENGINE_COMMON_RECORDS_H

#include "base/compiler.h"

#include <sd3/profile.h>

enum {
    SITE_BITS = 22,
    SITE_MASK = (1 << SITE_BITS) - 1,
    SCOPE_BITS = 20,
    /* Follows the sd3_dependence_types. The scope's loop freed what the source had accessed in an
       earlier iteration; only the key matters, and its sink is 0. */
    LATE_FREE = SD3_WAW + 1,
    RECORD_TYPES
};

_Static_assert(SD3_MAX_SITES <= SITE_MASK, "a site fits its field");
_Static_assert(2 * SD3_MAX_LOOPS + 2 < 1 << SCOPE_BITS, "a scope fits its field");

#define RECORD_VACANT UINT64_MAX

struct record {
    uint64_t key;
    uint64_t bytes;
    uint64_t min_distance; /* UINT64_MAX in a new record. */
    uint64_t max_distance;
};

/* Open addressing over `UINT64_MAX >> shift` + 1 slots. */
struct record_table {
    struct record *slots;
    unsigned shift;
    size_t count;
};

struct records {
    struct record_table of[RECORD_TYPES];
    sd3_status status;       /* Sticks. After a failure, `of` has no record and takes none. */
    struct record discarded; /* Stands in for every record then. */
    struct record_table frozen[RECORD_TYPES]; /* What `of` was. */
};

/* A scope is a loop, or SD3_NO_LOOP, and whether it carries the dependence. */
static inline uint32_t scope_of(uint32_t loop, bool carried)
{
    return (loop + 1) << 1 | carried;
}

static inline uint64_t record_key(uint32_t source, uint32_t sink, uint32_t scope)
{
    return (uint64_t)scope << 2 * SITE_BITS | (uint64_t)sink << SITE_BITS | source;
}

/* The key's fields, in a dependence that is otherwise zero. */
static inline sd3_dependence record_key_fields(uint64_t key)
{
    uint32_t scope = (uint32_t)(key >> 2 * SITE_BITS);
    return (sd3_dependence){.source = key & SITE_MASK,
                            .sink = key >> SITE_BITS & SITE_MASK,
                            .loop = (scope >> 1) - 1,
                            .carried = scope & 1};
}

static inline size_t record_table_capacity(const struct record_table *table)
{
    return (UINT64_MAX >> table->shift) + 1;
}

static inline size_t record_home(const struct record_table *table, uint64_t key)
{
    return hash_u64(key) >> table->shift;
}

/* False if memory ran out; sd3i_records_destroy is needed either way. */
bool sd3i_records_init(struct records *records);
void sd3i_records_destroy(struct records *records);

/* Whatever is found after a failure may rest on a past that is wrong. So this must be called at
   once, and sets aside the records so far. */
__attribute__((cold)) void sd3i_records_fail(struct records *records, sd3_status status);

/* Brings those back, and clears the status, if the failure was an interruption. */
void sd3i_records_thaw(struct records *records);

/* Whether the status says nothing against the events, but only that the work had to stop. */
static inline bool is_interruption(sd3_status status)
{
    return status == SD3_E_MEMORY || status == SD3_E_MEMORY_LIMIT || status == SD3_E_CANCELLED;
}

struct record *sd3i_records_probe(struct records *records, unsigned type, uint64_t key);

/* Finds or makes a record, which stays where it is until the next is made. Never NULL. */
static ALWAYS_INLINE struct record *records_at(struct records *records, unsigned type, uint64_t key)
{
    struct record *home = &records->of[type].slots[record_home(&records->of[type], key)];
    return LIKELY(home->key == key) ? home : sd3i_records_probe(records, type, key);
}

/* Adds `found` to the record with its key. Failure shows in `records->status`. */
void sd3i_records_add(struct records *records, unsigned type, struct record found);

/* Adds all of `from`, and takes on its status. */
void sd3i_records_merge(struct records *records, const struct records *from);

#endif
