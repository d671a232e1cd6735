/*
 * groups.c - sites of a loop that have one stride and cover the same ground. Each is judged by its
 * longest sweep, and so needs the same invocation for that as the others.
 */
#include "locality/trails.h"

#include <stdlib.h>

enum {
    MOST_NEIGHBOURS = 64 /* That a site is compared with, in the order of addresses. */
};

struct member {
    sd3_access_pattern *pattern;
    const struct sweep *sweep;
    __int128_t low; /* The first and last addresses of the sweep, whichever its direction. */
    __int128_t high;
    struct member *founder;
    const sd3_access_pattern *heaviest; /* Of a founder's group. */
};

static int compare_kinds(const struct member *a, const struct member *b)
{
    int order = compare_u64(a->sweep->thread, b->sweep->thread);
    if (!order)
        order = compare_u64(a->sweep->invocation, b->sweep->invocation);
    return order ? order : compare_u64((uint64_t)a->pattern->stride, (uint64_t)b->pattern->stride);
}

static int by_kind_and_address(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = compare_kinds(a, b);
    if (!order)
        order = (a->low > b->low) - (a->low < b->low);
    return order ? order : compare_u64(a->pattern->site, b->pattern->site);
}

/* `upper` starts no lower. */
static uint32_t shared_reuse(const struct member *lower, const struct member *upper)
{
    if (upper->low > lower->high)
        return 0;
    uint64_t stride = magnitude(lower->pattern->stride);
    uint64_t offset = (uint64_t)((upper->low - lower->low) % stride);
    if (offset == 0)
        return SD3_REUSE_GROUP_TEMPORAL | SD3_REUSE_GROUP_SPATIAL;
    return min_u64(offset, stride - offset) < SD3_CACHE_LINE ? SD3_REUSE_GROUP_SPATIAL : 0;
}

static void join_neighbours(struct member *members, size_t place)
{
    struct member *member = &members[place];
    member->founder = member;
    for (size_t back = 1; back <= min_u64(place, MOST_NEIGHBOURS); back++) {
        struct member *other = member - back;
        if (compare_kinds(other, member) != 0)
            break;
        uint32_t reuse = shared_reuse(other, member);
        other->pattern->reuse |= reuse;
        member->pattern->reuse |= reuse;
        if (reuse)
            member->founder = other->founder;
    }
    const sd3_access_pattern **heaviest = &member->founder->heaviest, *own = member->pattern;
    if (!*heaviest || own->accesses > (*heaviest)->accesses ||
        (own->accesses == (*heaviest)->accesses && own->site < (*heaviest)->site))
        *heaviest = own;
}

bool sd3i_find_groups(const struct trail *trails, sd3_access_pattern *patterns, size_t count)
{
    struct member *members = calloc(count + 1, sizeof *members);
    if (!members)
        return false;
    size_t moving = 0;
    for (size_t i = 0; i < count; i++) {
        if (patterns[i].stride == 0)
            continue;
        const struct sweep *sweep = &trails[i].sweep;
        __int128_t span = (__int128_t)patterns[i].stride * (sweep->trips - 1);
        members[moving++] =
            (struct member){&patterns[i], sweep, sweep->address + (span < 0 ? span : 0),
                            sweep->address + (span > 0 ? span : 0)};
    }
    qsort(members, moving, sizeof *members, by_kind_and_address);
    for (size_t i = 0; i < moving; i++)
        join_neighbours(members, i);
    for (size_t i = 0; i < moving; i++)
        members[i].pattern->group = members[i].founder->heaviest->site;
    free(members);
    return true;
}
