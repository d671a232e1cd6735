#include "static/solve/buckets.h"

#include "base/compiler.h"
#include "static/solve/overlap.h"

#include <stdlib.h>
#include <string.h>

/* Linked lists, as 1 + an index, with 0 at the end. */
struct lists {
    struct base_list {
        uint32_t last_location;
        uint32_t first_member;
        uint32_t member_count;
        struct window window;
    } *bases;
    struct location_list {
        uint32_t previous; /* Of the same base. Those that nothing accesses are left out. */
        uint32_t last_access;
        struct window accesses; /* Where its own lie; it has no rows. */
    } *locations;
    uint32_t *previous_accesses; /* Of the same location. */
    struct member {
        int64_t low;
        uint32_t location;
    } *members; /* The locations, by base and then by address. */
};

#define FOR_ACCESSES(link, lists, location)                                 \
    for (uint32_t(link) = (lists)->locations[location].last_access; (link); \
         (link) = (lists)->previous_accesses[(link) - 1])

static void widen(struct window *window, struct window other)
{
    if (!window->words)
        window->first = other.first;
    uint64_t end = max_u64(window->first + window->words, other.first + other.words);
    window->first = (uint32_t)min_u64(window->first, other.first);
    window->words = (uint32_t)end - window->first;
}

/* Until share_kind_rows(), a kind's rows hold its own accesses. */
static void list_accesses(struct buckets *buckets, const struct problem *problem,
                          struct lists *lists)
{
    for (uint32_t i = 0; i < problem->access_count; i++) {
        const struct memory_access *access = &problem->accesses[i];
        uint32_t base_index = problem->locations[access->location].base;
        struct base_list *base = &lists->bases[base_index];
        struct location_list *location = &lists->locations[access->location];
        struct window word = {NULL, access->instruction / 64, 1};
        widen(&location->accesses, word);
        if (kinds_may_overlap(problem->base_kinds[base_index], problem->base_kinds[base_index]))
            widen(&base->window, word);
        if (!location->last_access) {
            location->previous = base->last_location;
            base->last_location = access->location + 1;
        }
        lists->previous_accesses[i] = location->last_access;
        location->last_access = i + 1;
        row_add(kind_row(buckets, problem->base_kinds[base_index], access->is_write),
                access->instruction);
    }
}

static void share_kind_rows(struct buckets *buckets)
{
    /* A kind's readers and writers lie side by side. */
    for (size_t word = 0; word < 2 * buckets->words; word++) {
        uint64_t own[BASE_KINDS];
        for (unsigned kind = 0; kind < BASE_KINDS; kind++)
            own[kind] = kind_row(buckets, kind, false)[word];
        for (unsigned kind = 0; kind < BASE_KINDS; kind++) {
            uint64_t reached = 0;
            for (unsigned other = 0; other < BASE_KINDS; other++)
                reached |= kinds_may_overlap(kind, other) ? own[other] : 0;
            kind_row(buckets, kind, false)[word] = reached;
        }
    }
}

static bool open_windows(struct buckets *buckets, const struct problem *problem,
                         const struct lists *lists)
{
    size_t total = 0;
    for (uint32_t base = 0; base < problem->base_count; base++)
        total += (size_t)lists->bases[base].window.words * 2;
    for (uint32_t i = 0; i < problem->location_count; i++)
        total += (size_t)buckets->by_location[i].own.words * 4;
    uint64_t *rows = buckets->window_rows = calloc(total + 1, sizeof *rows);
    if (!rows)
        return false;
    for (uint32_t base = 0; base < problem->base_count; base++) {
        lists->bases[base].window.rows = rows;
        rows += (size_t)lists->bases[base].window.words * 2;
    }
    for (uint32_t i = 0; i < problem->location_count; i++) {
        struct bucket *bucket = &buckets->by_location[i];
        bucket->kind = problem->base_kinds[problem->locations[i].base];
        bucket->others = lists->bases[problem->locations[i].base].window;
        bucket->own.rows = rows;
        rows += (size_t)bucket->own.words * 4;
    }
    return true;
}

/* Whether the instruction also reads, or writes, another base that may overlap this one. */
static bool has_alias(const struct solution *solution, const struct memory_access *access,
                      uint32_t base)
{
    const struct problem *problem = &solution->problem;
    const uint32_t *bounds = &solution->access_starts[access->instruction];
    for (uint32_t i = bounds[0]; i < bounds[1]; i++) {
        uint32_t other = problem->locations[problem->accesses[i].location].base;
        if (other != base && problem->accesses[i].is_write == access->is_write &&
            kinds_may_overlap(problem->base_kinds[base], problem->base_kinds[other]))
            return true;
    }
    return false;
}

static void add_other_bases(const struct buckets *buckets, const struct solution *solution,
                            const struct lists *lists, uint32_t base)
{
    const struct base_list *list = &lists->bases[base];
    const struct window *window = &list->window;
    if (!window->words)
        return;
    for (int of_writers = 0; of_writers < 2; of_writers++)
        memcpy(window_row(window, of_writers, false),
               kind_row(buckets, solution->problem.base_kinds[base], of_writers) + window->first,
               window->words * sizeof *window->rows);
    for (uint32_t i = 0; i < list->member_count; i++) {
        FOR_ACCESSES (link, lists, lists->members[list->first_member + i].location) {
            const struct memory_access *access = &solution->problem.accesses[link - 1];
            if (!has_alias(solution, access, base))
                row_remove(window_row(window, access->is_write, false),
                           access->instruction - window->first * 64);
        }
    }
}

/* Until the window has rows, this only makes room for the location's accesses. */
static void add_accesses(struct window *window, const struct problem *problem,
                         const struct lists *lists, uint32_t location, enum overlap overlap)
{
    if (!window->rows) {
        widen(window, lists->locations[location].accesses);
        return;
    }
    FOR_ACCESSES (link, lists, location) {
        const struct memory_access *access = &problem->accesses[link - 1];
        uint32_t bit = access->instruction - window->first * 64;
        row_add(window_row(window, access->is_write, false), bit);
        if (overlap == OVERLAP_SURE)
            row_add(window_row(window, access->is_write, true), bit);
    }
}

static int compare_members(const void *a, const void *b)
{
    int64_t left = ((const struct member *)a)->low, right = ((const struct member *)b)->low;
    return (left > right) - (left < right);
}

static void sort_members(const struct problem *problem, const struct lists *lists)
{
    uint32_t count = 0;
    for (struct base_list *base = lists->bases; base < lists->bases + problem->base_count; base++) {
        base->first_member = count;
        for (uint32_t link = base->last_location; link; link = lists->locations[link - 1].previous)
            lists->members[count++] = (struct member){problem->locations[link - 1].low, link - 1};
        base->member_count = count - base->first_member;
        if (base->member_count > 1)
            qsort(lists->members + base->first_member, base->member_count, sizeof *lists->members,
                  compare_members);
    }
}

/* A sweep by address compares only the locations whose bounds meet. */
static void sweep(const struct buckets *buckets, const struct problem *problem,
                  const struct lists *lists, uint32_t base)
{
    const struct member *members = lists->members + lists->bases[base].first_member;
    size_t count = lists->bases[base].member_count;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = members[i].location;
        for (size_t j = i; j < count && members[j].low < problem->locations[a].high; j++) {
            uint32_t b = members[j].location;
            enum overlap overlap = extents_overlap(&problem->locations[a], &problem->locations[b]);
            if (overlap)
                add_accesses(&buckets->by_location[a].own, problem, lists, b, overlap);
            if (overlap && a != b)
                add_accesses(&buckets->by_location[b].own, problem, lists, a, overlap);
        }
    }
}

bool sd3i_buckets_build(struct buckets *buckets, const struct solution *solution)
{
    const struct problem *problem = &solution->problem;
    size_t locations = (size_t)problem->location_count + 1;
    struct lists lists = {
        calloc((size_t)problem->base_count + 1, sizeof *lists.bases),
        calloc(locations, sizeof *lists.locations),
        calloc((size_t)problem->access_count + 1, sizeof *lists.previous_accesses),
        calloc(locations, sizeof *lists.members)};
    buckets->words = row_words(problem->instruction_count);
    buckets->kind_rows = calloc(buckets->words * 2 * BASE_KINDS + 1, sizeof *buckets->kind_rows);
    buckets->by_location = calloc(locations, sizeof *buckets->by_location);
    bool ok = lists.bases && lists.locations && lists.previous_accesses && lists.members &&
              buckets->kind_rows && buckets->by_location;
    if (ok) {
        list_accesses(buckets, problem, &lists);
        share_kind_rows(buckets);
        sort_members(problem, &lists);
        for (uint32_t base = 0; base < problem->base_count; base++)
            sweep(buckets, problem, &lists, base);
        ok = open_windows(buckets, problem, &lists);
    }
    for (uint32_t base = 0; ok && base < problem->base_count; base++) {
        add_other_bases(buckets, solution, &lists, base);
        sweep(buckets, problem, &lists, base);
    }
    free(lists.bases);
    free(lists.locations);
    free(lists.previous_accesses);
    free(lists.members);
    return ok;
}

void sd3i_buckets_free(struct buckets *buckets)
{
    free(buckets->kind_rows);
    free(buckets->by_location);
    free(buckets->window_rows);
}
