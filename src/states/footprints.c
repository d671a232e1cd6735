#include "states/footprints.h"

#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    sd3_ref object;
    const char *name; /* Of bytes in no object. */
    struct sum sum;
};

static int compare_owners(const struct entry *a, const struct entry *b)
{
    int order = compare_u64(SD3_REF_ID(a->object), SD3_REF_ID(b->object));
    return order ? order : strcmp(a->name, b->name);
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = compare_owners(a, b);
    return order ? order : compare_u64(a->sum.site, b->sum.site);
}

static struct entry entry_for(const sd3_profile *profile, const struct sum *sum)
{
    if (!is_loose(sum->key))
        return (struct entry){SD3_REF(site_of_holder(sum->key)), "", *sum};
    const char *name = sd3_find_site(profile, sum->site)->info.variable;
    return (struct entry){0, name ? name : "", *sum};
}

static uint64_t saturate(__uint128_t value)
{
    return value > UINT64_MAX ? UINT64_MAX : (uint64_t)value;
}

static sd3_footprint footprint_for(const struct entry *entry)
{
    sd3_footprint footprint = {
        entry->object, entry->sum.site, saturate(entry->sum.values[SUM_BLOCKS]), {0}};
    /* Nothing says how far bytes in no object extend. */
    for (size_t state = entry->object ? SD3_NO_ACCESS : SD3_READ_ONLY; state < SD3_BYTE_STATES;
         state++)
        footprint.bytes[state] = saturate(entry->sum.values[state]);
    return footprint;
}

static bool add_to_loop(sd3_profile *profile, sd3_loop *loop, const sum_list *sums)
{
    sd3_footprint *footprints = sd3_profile_allocate(profile, sums->count, sizeof *footprints);
    struct entry *entries = footprints ? calloc(sums->count + 1, sizeof *entries) : NULL;
    if (!entries)
        return false;
    for (size_t i = 0; i < sums->count; i++)
        entries[i] = entry_for(profile, &sums->items[i]);
    qsort(entries, sums->count, sizeof *entries, compare_entries);

    loop->footprints = footprints;
    for (size_t i = 0; i < sums->count;) {
        struct entry *first = &entries[i++];
        for (; i < sums->count && compare_owners(first, &entries[i]) == 0; i++)
            add_values(&first->sum, &entries[i].sum);
        footprints[loop->footprint_count++] = footprint_for(first);
    }
    free(entries);
    return true;
}

bool sd3i_add_footprints(sd3_profile *profile, const sum_table *totals)
{
    profile->has_states = true;
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_loop *loop = (sd3_loop *)&profile->loops[i];
        if (loop->id < totals->capacity && !add_to_loop(profile, loop, &totals->items[loop->id]))
            return false;
    }
    return true;
}
