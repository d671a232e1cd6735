/* id_set.h - small sets of numbers, kept in ascending order. */
#ifndef SD3_BASE_ID_SET_H
#define SD3_BASE_ID_SET_H

#include "base/array.h"

#include <stdint.h>

typedef ARRAY_OF(uint32_t) id_set;

/* The order of ids, and so of sites and of loops, which start with theirs. */
int sd3i_compare_ids(const void *a, const void *b);

/* False if memory ran out. */
bool sd3i_id_set_add(id_set *set, uint32_t id);
bool sd3i_id_set_has(const id_set *set, uint32_t id);

#endif
