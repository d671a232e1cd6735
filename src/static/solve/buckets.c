#include "static/solve/buckets.h"

#include "static/solve/overlap.h"

#include <stdlib.h>
#include <string.h>

/* Linked lists, as 1 + an index, with 0 at the end. */
struct lists {
    struct base_list {
        uint32_t last_location;
        uint32_t first_word;
        uint32_t end_word;
    } *bases;
    struct location_list {
        uint32_t previous; /* Of the same base. Those that nothing accesses are left out. */
        uint32_t last_access;
    } *locations;
    uint32_t *previous_accesses; /* Of the same location. */
    struct member {
        int64_t low;
        uint32_t location;
    } *members; /* Room for the locations of one base. */
};

#define FOR_ACCESSES(link, lists, location)                                 \
    for (uint32_t(link) = (lists)->locations[location].last_access; (link); \
         (link) = (lists)->previous_accesses[(link) - 1])

/* Until share_kind_rows(), a kind's rows hold its own accesses. */
static void list_accesses(struct buckets *buckets, const struct problem *problem,
                          struct lists *lists)
{
    for (uint32_t i = 0; i < problem->access_count; i++) {
        const struct memory_access *access = &problem->accesses[i];
        uint32_t base_index = problem->locations[access->location].base;
        struct base_list *base = &lists->bases[base_index];
        struct location_list *location = &lists->locations[access->location];
        if (!base->last_location)
            base->first_word = access->instruction / 64;
        base->end_word = access->instruction / 64 + 1;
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
    for (uint32_t i = 0; i < problem->location_count; i++) {
        uint32_t index = problem->locations[i].base;
        const struct base_list *base = &lists->bases[index];
        uint32_t words = lists->locations[i].last_access ? base->end_word - base->first_word : 0;
        buckets->windows[i] =
            (struct window){NULL, base->first_word, words, problem->base_kinds[index]};
        total += (size_t)words * 4;
    }
    uint64_t *rows = buckets->window_rows = calloc(total + 1, sizeof *rows);
    for (uint32_t i = 0; rows && i < problem->location_count; i++) {
        buckets->windows[i].rows = rows;
        rows += (size_t)buckets->windows[i].words * 4;
    }
    return rows;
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

/* Starts the windows of a base with what other bases contribute. */
static void add_other_bases(const struct buckets *buckets, const struct solution *solution,
                            const struct lists *lists, uint32_t base, size_t count)
{
    const struct window *window = &buckets->windows[lists->members[0].location];
    size_t size = window->words * sizeof *window->rows;
    memcpy(window_row(window, false, false), kind_row(buckets, window->kind, false) + window->first,
           size);
    memcpy(window_row(window, true, false), kind_row(buckets, window->kind, true) + window->first,
           size);
    for (size_t i = 0; kinds_may_overlap(window->kind, window->kind) && i < count; i++) {
        FOR_ACCESSES (link, lists, lists->members[i].location) {
            const struct memory_access *access = &solution->problem.accesses[link - 1];
            if (!has_alias(solution, access, base))
                row_remove(window_row(window, access->is_write, false),
                           access->instruction - window->first * 64);
        }
    }
    for (size_t i = 1; i < count; i++)
        memcpy(buckets->windows[lists->members[i].location].rows, window->rows, 2 * size);
}

static void add_accesses(const struct window *window, const struct problem *problem,
                         const struct lists *lists, uint32_t location, enum overlap overlap)
{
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

/* A sweep by address compares only the locations whose bounds meet. */
static void fill_base(const struct buckets *buckets, const struct solution *solution,
                      const struct lists *lists, uint32_t base)
{
    const struct problem *problem = &solution->problem;
    struct member *members = lists->members;
    size_t count = 0;
    for (uint32_t link = lists->bases[base].last_location; link;
         link = lists->locations[link - 1].previous)
        members[count++] = (struct member){problem->locations[link - 1].low, link - 1};
    if (count > 1)
        qsort(members, count, sizeof *members, compare_members);
    if (count && problem->base_kinds[base] != BASE_PRIVATE)
        add_other_bases(buckets, solution, lists, base, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t a = members[i].location;
        for (size_t j = i; j < count && members[j].low < problem->locations[a].high; j++) {
            uint32_t b = members[j].location;
            enum overlap overlap = extents_overlap(&problem->locations[a], &problem->locations[b]);
            if (overlap)
                add_accesses(&buckets->windows[a], problem, lists, b, overlap);
            if (overlap && a != b)
                add_accesses(&buckets->windows[b], problem, lists, a, overlap);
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
    buckets->windows = calloc(locations, sizeof *buckets->windows);
    bool ok = lists.bases && lists.locations && lists.previous_accesses && lists.members &&
              buckets->kind_rows && buckets->windows;
    if (ok) {
        list_accesses(buckets, problem, &lists);
        share_kind_rows(buckets);
        ok = open_windows(buckets, problem, &lists);
    }
    for (uint32_t base = 0; ok && base < problem->base_count; base++)
        fill_base(buckets, solution, &lists, base);
    free(lists.bases);
    free(lists.locations);
    free(lists.previous_accesses);
    free(lists.members);
    return ok;
}

void sd3i_buckets_free(struct buckets *buckets)
{
    free(buckets->kind_rows);
    free(buckets->windows);
    free(buckets->window_rows);
}
