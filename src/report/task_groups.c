#include "report/task_groups.h"

#include "base/compiler.h"

#include <stdlib.h>

enum {
    SMALLEST_SHARE = 200, /* A call must weigh one part in so many of the run, */
    SMALLEST_CALL = 50    /* and so much each time, unless it is recursive. */
};

struct candidate {
    const sd3_call_pair *pair;
    uint64_t saving;
};

struct search {
    const sd3_profile *profile;
    bool by_work;
    uint64_t total;
    bool *recurs; /* By place in the regions' calls. */
};

static size_t place_of(const struct search *search, uint32_t call)
{
    return (size_t)(sd3_find_call(search->profile, call) - search->profile->regions->calls);
}

static const uint64_t *weights_of(const struct search *search, const sd3_call_pair *pair)
{
    return search->by_work ? pair->work : pair->accesses;
}

/* Two calls hide the lighter one. If both recur, all their work divides. 0 if it is trivial. */
static uint64_t saving_of(const struct search *search, const sd3_call_pair *pair)
{
    const uint64_t *weights = weights_of(search, pair);
    bool divides = search->recurs[place_of(search, pair->first)] &&
                   search->recurs[place_of(search, pair->second)];
    uint64_t saving =
        divides ? saturating_sum(weights[0], weights[1]) : min_u64(weights[0], weights[1]);
    bool is_small = saving / (divides ? 1 : pair->runs) < SMALLEST_CALL;
    return is_small || saving < search->total / SMALLEST_SHARE ? 0 : saving;
}

static int by_saving(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    int order = compare_u64(b->saving, a->saving);
    order = order ? order : compare_u64(a->pair->widest_gap, b->pair->widest_gap);
    return order ? order : compare_u64((uintptr_t)a->pair, (uintptr_t)b->pair);
}

static int by_calls(const void *first, const void *second)
{
    const sd3_call_pair *a = first, *b = second;
    return a->first != b->first ? compare_u64(a->first, b->first)
                                : compare_u64(a->second, b->second);
}

static const sd3_call_pair *find_pair(const struct search *search, uint32_t first, uint32_t second)
{
    const sd3_regions *regions = search->profile->regions;
    const sd3_call_pair key = {.first = first, .second = second};
    return bsearch(&key, regions->pairs, regions->pair_count, sizeof key, by_calls);
}

static struct task_group group_of(const struct search *search, const sd3_call_pair *pair)
{
    const uint64_t *weights = weights_of(search, pair);
    return (struct task_group){.pair = pair,
                               .calls = {sd3_find_call(search->profile, pair->first),
                                         sd3_find_call(search->profile, pair->second)},
                               .count = 2,
                               .weight = saturating_sum(weights[0], weights[1]),
                               .recursive = pair->recursive,
                               .parts = pair->unpaired > 0};
}

/* Adds a call if it always follows the first few members, always precedes the rest, and is
   independent of each. */
static void join(const struct search *search, struct task_group *group, uint32_t call)
{
    size_t place = 0;
    uint64_t weight = 0;
    bool parts = false;
    for (size_t i = 0; i < group->count; i++) {
        const sd3_call_pair *follows = find_pair(search, group->calls[i]->id, call);
        const sd3_call_pair *precedes = find_pair(search, call, group->calls[i]->id);
        const sd3_call_pair *pair = follows ? follows : precedes;
        if (!pair || (follows && (precedes || place++ != i)) || !may_overlap(pair))
            return;
        weight = max_u64(weight, weights_of(search, pair)[follows != NULL]);
        parts |= pair->unpaired > 0;
    }
    for (size_t i = group->count++; i > place; i--)
        group->calls[i] = group->calls[i - 1];
    group->calls[place] = sd3_find_call(search->profile, call);
    group->weight = saturating_sum(group->weight, weight);
    group->parts |= parts;
}

static bool has_call(const struct task_group *group, uint32_t call)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->calls[i]->id == call)
            return true;
    return false;
}

static bool any_has_call(const struct task_group *first, const struct task_group *end,
                         uint32_t call)
{
    while (first < end && !has_call(first, call))
        first++;
    return first < end;
}

static bool shares_a_call(const struct task_group *first, const struct task_group *end,
                          const sd3_call_pair *pair)
{
    return any_has_call(first, end, pair->first) || any_has_call(first, end, pair->second);
}

/* Gives the last group what calls it can take, of those that are in none. */
static void grow(const struct search *search, const struct candidate *candidates, size_t count,
                 struct task_groups *groups)
{
    struct task_group *group = &groups->items[groups->count - 1];
    for (size_t i = 0; i < count && group->count < COUNT_OF(group->calls); i++) {
        const sd3_call_pair *pair = candidates[i].pair;
        uint32_t other = has_call(group, pair->first) ? pair->second : pair->first;
        if (shares_a_call(group, group + 1, pair) && !any_has_call(groups->items, group + 1, other))
            join(search, group, other);
    }
}

static void choose(const struct search *search, const struct candidate *candidates, size_t count,
                   struct task_groups *groups)
{
    for (size_t i = 0; i < count; i++) {
        const sd3_call_pair *pair = candidates[i].pair;
        if (!may_overlap(pair) || shares_a_call(groups->items, groups->items + groups->count, pair))
            continue;
        if (groups->count == MOST_INDEPENDENT_GROUPS) {
            groups->left_out++;
            continue;
        }
        groups->items[groups->count++] = group_of(search, pair);
        grow(search, candidates, count, groups);
    }
    groups->independent = groups->count;
    for (size_t i = 0; i < count && groups->count < groups->independent + MOST_BLOCKED_PAIRS; i++) {
        const sd3_call_pair *pair = candidates[i].pair;
        if (!may_overlap(pair) && !shares_a_call(groups->items + groups->independent,
                                                 groups->items + groups->count, pair))
            groups->items[groups->count++] = group_of(search, pair);
    }
}

bool sd3i_find_task_groups(const sd3_profile *profile, bool by_work, struct task_groups *groups)
{
    const sd3_regions *regions = profile->regions;
    *groups = (struct task_groups){.total = by_work ? profile->work : profile->accesses};
    struct search search = {profile, by_work, groups->total,
                            calloc(regions->call_count + 1, sizeof(bool))};
    struct candidate *candidates = calloc(regions->pair_count + 1, sizeof *candidates);
    bool done = search.recurs && candidates;
    if (done) {
        for (size_t i = 0; i < regions->context_count; i++)
            if (regions->contexts[i].recursive)
                search.recurs[place_of(&search, SD3_REF_ID(regions->contexts[i].call))] = true;
        size_t count = 0;
        for (size_t i = 0; i < regions->pair_count; i++) {
            const sd3_call_pair *pair = &regions->pairs[i];
            candidates[count] = (struct candidate){pair, saving_of(&search, pair)};
            count += candidates[count].saving > 0;
        }
        qsort(candidates, count, sizeof *candidates, by_saving);
        choose(&search, candidates, count, groups);
    }
    free(search.recurs);
    free(candidates);
    return done;
}
