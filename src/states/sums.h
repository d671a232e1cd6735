/* sums.h - counts of bytes by state, in lists sorted by a key. False means that memory ran out. */
#ifndef SD3_STATES_SUMS_H
#define SD3_STATES_SUMS_H

#include "base/array.h"

#include <sd3/profile.h>

/* After the four states. SD3_NO_ACCESS starts as the size of the blocks,
   and loses what they gain. */
enum {
    SUM_BLOCKS = SD3_BYTE_STATES,
    SUM_VALUES
};

/* The values are modulo 2^128, so that a sum may hold differences and no total overflows. */
struct sum {
    uint32_t key;
    uint32_t site;
    __uint128_t values[SUM_VALUES];
};

typedef ARRAY_OF(struct sum) sum_list;

/* Lists by a dense index. It uses only its capacity, and all zero is empty. */
typedef ARRAY_OF(sum_list) sum_table;

/* Bytes are counted under a holder: an object, or else the site that first accessed them. */
static inline uint32_t holder_of_object(uint32_t site)
{
    return 2 * site;
}

static inline uint32_t holder_of_loose(uint32_t site)
{
    return 2 * site + 1;
}

static inline bool is_loose(uint32_t holder)
{
    return holder % 2;
}

static inline uint32_t site_of_holder(uint32_t holder)
{
    return holder / 2;
}

static inline void add_values(struct sum *sum, const struct sum *part)
{
    for (size_t i = 0; i < SUM_VALUES; i++)
        sum->values[i] += part->values[i];
}

/* Where the key is, or belongs. */
size_t sd3i_sum_place(const sum_list *list, uint32_t key);

/* Adds `part` to the sum with this key in list `index`, which keeps the lower of their sites. */
bool sd3i_sum_add(sum_table *table, size_t index, uint32_t key, const struct sum *part);

bool sd3i_sum_add_all(sum_table *table, const sum_table *parts);
void sd3i_sum_table_destroy(sum_table *table);

#endif
