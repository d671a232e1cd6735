/* patterns.c - the sums of all threads become a profile's locality. */
#include "locality/locality.h"

#include "profile/profile.h"

#include <stdlib.h>

enum {
    STEPS_FOR_A_CHANGE = 4 /* With fewer, a site is irregular. */
};

static sd3_access_classes classes_of(struct class_counts counts)
{
    return (sd3_access_classes){counts.fixed, counts.strided,
                                counts.accesses - counts.fixed - counts.strided,
                                (double)counts.bytes / SD3_CACHE_LINE};
}

static bool add_classes(sd3_profile *profile, const struct movements *sums, sd3_locality *locality)
{
    sd3_access_classes *sites = sd3_profile_allocate(profile, profile->site_count, sizeof *sites);
    locality->sites = sites;
    for (size_t i = 0; sites && i < profile->site_count; i++) {
        if (profile->sites[i].id < sums->sites.capacity)
            sites[i] = classes_of(sums->sites.items[profile->sites[i].id]);
        locality->run.fixed += sites[i].fixed;
        locality->run.strided += sites[i].strided;
        locality->run.point += sites[i].point;
        locality->run.lines += sites[i].lines;
    }
    return sites;
}

static sd3_movement movement_of(const sd3_access_pattern *pattern, int64_t step, uint64_t narrowest)
{
    if (pattern->steps == 0)
        return SD3_MOVEMENT_UNMEASURED;
    if (pattern->changes > pattern->steps / STEPS_FOR_A_CHANGE)
        return SD3_MOVEMENT_IRREGULAR;
    if (step == 0)
        return SD3_MOVEMENT_FIXED;
    return magnitude(step) == narrowest ? SD3_MOVEMENT_UNIT : SD3_MOVEMENT_CONSTANT;
}

void sd3i_classify_pattern(sd3_access_pattern *pattern, int64_t step, uint64_t narrowest)
{
    pattern->movement = movement_of(pattern, step, narrowest);
    if (pattern->movement == SD3_MOVEMENT_FIXED) {
        pattern->reuse = SD3_REUSE_SELF_TEMPORAL;
    } else if (pattern->movement == SD3_MOVEMENT_IRREGULAR) {
        /* Random steps are short now and then, so ask for more than the mean. */
        pattern->reuse = 2 * pattern->lines < 1 ? SD3_REUSE_SELF_SPATIAL : 0;
    } else if (pattern->movement != SD3_MOVEMENT_UNMEASURED) {
        pattern->stride = step;
        pattern->reuse = magnitude(step) < SD3_CACHE_LINE ? SD3_REUSE_SELF_SPATIAL : 0;
    }
}

static sd3_access_pattern pattern_of(const struct trail *trail, const sd3_site *site)
{
    sd3_access_pattern pattern = {
        .site = trail->site,
        .group = trail->site,
        .accesses = trail->accesses,
        .iterations = trail->steps + trail->unmeasured,
        .steps = trail->steps,
        .changes = trail->changes,
        .lines = trail->steps ? (double)trail->bytes / SD3_CACHE_LINE / (double)trail->steps : 0};
    sd3i_classify_pattern(&pattern, trail->longest.step, site->narrowest);
    return pattern;
}

static int by_loop_and_site(const void *first, const void *second)
{
    const struct trail *a = first, *b = second;
    return a->loop != b->loop ? compare_u64(a->loop, b->loop) : compare_u64(a->site, b->site);
}

/* It sorts the trails, which can then no longer be found. */
static bool add_patterns(sd3_profile *profile, struct ledger *trails, sd3_locality *locality)
{
    struct trail *list = trails->rows;
    size_t count = trails->count, next = 0;
    sd3_loop_locality *loops = sd3_profile_allocate(profile, profile->loop_count, sizeof *loops);
    sd3_access_pattern *patterns = sd3_profile_allocate(profile, count, sizeof *patterns);
    if (!loops || !patterns)
        return false;
    locality->loops = loops;
    if (count)
        qsort(list, count, sizeof *list, by_loop_and_site);
    for (size_t i = 0; i < profile->loop_count; i++) {
        size_t first = next;
        for (; next < count && list[next].loop == profile->loops[i].id; next++)
            patterns[next] = pattern_of(&list[next], sd3_find_site(profile, list[next].site));
        loops[i] = (sd3_loop_locality){patterns + first, next - first};
        if (next > first && !sd3i_find_groups(list + first, patterns + first, next - first))
            return false;
    }
    return true;
}

bool sd3i_add_locality(sd3_profile *profile, struct movements *sums)
{
    sd3_locality *locality = sd3_profile_allocate(profile, 1, sizeof *locality);
    profile->locality = locality;
    return locality && add_classes(profile, sums, locality) &&
           add_patterns(profile, &sums->trails, locality);
}

static int by_site(const void *first, const void *second)
{
    return compare_u64(((const sd3_access_pattern *)first)->site,
                       ((const sd3_access_pattern *)second)->site);
}

const sd3_access_pattern *sd3_find_pattern(const sd3_profile *profile, uint32_t loop, uint32_t site)
{
    const sd3_loop *found = profile && profile->locality ? sd3_find_loop(profile, loop) : NULL;
    if (!found)
        return NULL;
    const sd3_loop_locality *locality = &profile->locality->loops[found - profile->loops];
    return bsearch(&(sd3_access_pattern){.site = site}, locality->patterns, locality->pattern_count,
                   sizeof *locality->patterns, by_site);
}

const char *sd3_movement_name(sd3_movement movement)
{
    static const char *const words[] = {"unmeasured", "fixed", "unit", "constant", "irregular"};
    return (unsigned)movement < COUNT_OF(words) ? words[movement] : NULL;
}

const char *sd3_reuse_name(unsigned bit)
{
    static const char *const words[] = {"self-temporal", "self-spatial", "group-temporal",
                                        "group-spatial"};
    return bit < COUNT_OF(words) ? words[bit] : NULL;
}
