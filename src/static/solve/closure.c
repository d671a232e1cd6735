#include "static/solve/closure.h"

#include "base/compiler.h"
#include "static/solve/pair.h"

#include <stdlib.h>
#include <string.h>

/* Past this many users in a line, a row is quicker to read than the line is to follow. */
enum {
    MAX_LINKS = 16
};

/* Rows are cut from blocks of this many words, or of all that the function could need. */
enum {
    STORE_WORDS = 2 * MAX_ROW_WORDS
};

struct row_store {
    struct row_store *previous;
    size_t room;
    uint64_t words[];
};

struct reach {
    uint64_t *row; /* Without the zero words at either end. */
    uint32_t first;
    uint32_t words;
    uint32_t size;
    uint32_t user; /* If `links` is not 0: it reaches this one, and all that this one does. */
    uint8_t links; /* How many users lie between it and a row. */
    bool is_cyclic;
};

ROW_FUNCTION const struct reach *reach_of(const struct closure *closure, uint32_t instruction)
{
    return &closure->reaches[instruction];
}

static bool reaches(const struct closure *closure, uint32_t source, uint32_t sink)
{
    const struct reach *reach = reach_of(closure, source);
    for (; reach->links; reach = reach_of(closure, reach->user))
        if (reach->user == sink)
            return true;
    return sink / 64 - reach->first < reach->words && row_has(reach->row, sink - reach->first * 64);
}

/*
 * Fills the cleared row `beyond` with all that the instructions of `sinks` reach. It always holds
 * whatever its own members reach, so those need no visit.
 */
ROW_FUNCTION void find_beyond(const struct closure *closure, const uint64_t *sinks, size_t words,
                              uint64_t *beyond)
{
    for (size_t word = 0; word < words; word++) {
        for (uint64_t left = sinks[word] & ~beyond[word]; left;
             left &= (left - 1) & ~beyond[word]) {
            const struct reach *reach = reach_of(closure, row_first(word, left));
            for (; reach->links && !row_has(beyond, reach->user);
                 reach = reach_of(closure, reach->user))
                row_add(beyond, reach->user);
            row_unite(beyond + reach->first, reach->row, reach->words);
        }
    }
}

/* The one other instruction that this one flows to, if it writes no memory; or NO_NODE. */
ROW_FUNCTION uint32_t only_user(const struct solution *solution, uint32_t instruction)
{
    for (uint32_t i = solution->access_starts[instruction];
         i < solution->access_starts[instruction + 1]; i++)
        if (solution->problem.accesses[i].is_write)
            return NO_NODE;
    uint32_t only = NO_NODE;
    FOR_NEIGHBORS (user, solution->values.successors, instruction) {
        if (*user == instruction || (only != NO_NODE && *user != only))
            return NO_NODE;
        only = *user;
    }
    return only;
}

static uint64_t *new_row(struct closure *closure, const struct direct *direct, size_t words)
{
    if (!closure->store || closure->store->room < words) {
        size_t room = min_u64(STORE_WORDS,
                              direct->buckets.words * direct->solution.problem.instruction_count);
        struct row_store *store = malloc(sizeof *store + room * sizeof *store->words);
        if (!store)
            return NULL;
        *store = (struct row_store){closure->store, room};
        closure->store = store;
    }
    closure->store->room -= words;
    return closure->store->words + closure->store->room;
}

/* Between components, both are clear. */
struct scratch {
    uint64_t sinks[MAX_ROW_WORDS];
    uint64_t beyond[MAX_ROW_WORDS];
};

/* All later components are closed already, and this one's reach is still empty. */
ROW_FUNCTION bool close_with_row(struct closure *closure, const struct direct *direct,
                                 const uint32_t *members, uint32_t count, struct scratch *scratch,
                                 uint64_t *pairs)
{
    uint64_t *sinks = scratch->sinks, *beyond = scratch->beyond;
    size_t first = MAX_ROW_WORDS, end = 0;
    for (uint32_t i = 0; i < count; i++)
        sd3i_direct_add_flows(direct, members[i], sinks);
    find_beyond(closure, sinks, direct->buckets.words, beyond);
    for (size_t word = 0; word < direct->buckets.words; word++) {
        bool is_used = sinks[word] | beyond[word];
        first = min_u64(first, is_used ? word : MAX_ROW_WORDS);
        end = is_used ? word + 1 : end;
    }
    if (!end)
        return true;
    struct reach reach = {new_row(closure, direct, end - first), (uint32_t)first,
                          (uint32_t)(end - first), .is_cyclic = row_has(sinks, *members)};
    if (!reach.row)
        return false;
    uint32_t chains = 0;
    for (size_t word = first; word < end; word++) {
        reach.row[word - first] = sinks[word] | beyond[word];
        reach.size += row_count(&reach.row[word - first], 1);
        chains += row_count(&beyond[word], 1);
        sinks[word] = beyond[word] = 0;
    }
    for (uint32_t i = 0; i < count; i++)
        closure->reaches[members[i]] = reach;
    /* A turn around the cycle makes any chain longer. */
    *pairs += reach.is_cyclic ? (uint64_t)count * reach.size : chains;
    return true;
}

/* False if the instruction needs a row. */
ROW_FUNCTION bool close_with_link(struct closure *closure, const struct direct *direct,
                                  uint32_t instruction, uint64_t *pairs)
{
    uint32_t user = only_user(&direct->solution, instruction);
    if (user == NO_NODE || reach_of(closure, user)->links == MAX_LINKS)
        return false;
    const struct reach *onward = reach_of(closure, user);
    closure->reaches[instruction] = (struct reach){.size = onward->size + !onward->is_cyclic,
                                                   .user = user,
                                                   .links = (uint8_t)(onward->links + 1)};
    *pairs += onward->size;
    return true;
}

VECTOR_CLONES static bool close_components(struct closure *closure, const struct direct *direct,
                                           const uint32_t *members, const bool *starts_component,
                                           uint64_t *pairs)
{
    struct scratch scratch;
    memset(scratch.sinks, 0, direct->buckets.words * sizeof *scratch.sinks);
    memset(scratch.beyond, 0, direct->buckets.words * sizeof *scratch.beyond);
    for (uint32_t end = direct->solution.problem.instruction_count, first; end > 0; end = first) {
        for (first = end - 1; !starts_component[first];)
            first--;
        if (end - first == 1 && close_with_link(closure, direct, members[first], pairs))
            continue;
        if (!close_with_row(closure, direct, members + first, end - first, &scratch, pairs))
            return false;
    }
    return true;
}

bool sd3i_closure_build(struct closure *closure, const struct direct *direct, uint64_t *pairs)
{
    struct dense_graph flows = sd3i_direct_flow_graph(direct);
    uint32_t *members = calloc((size_t)flows.count + 1, sizeof *members);
    bool *starts_component = calloc((size_t)flows.count + 1, sizeof *starts_component);
    closure->reaches = calloc((size_t)flows.count + 1, sizeof *closure->reaches);
    bool ok = members && starts_component && closure->reaches &&
              sd3i_graph_dense_components(&flows, members, starts_component) &&
              close_components(closure, direct, members, starts_component, pairs);
    free(members);
    free(starts_component);
    return ok;
}

void sd3i_closure_free(struct closure *closure)
{
    for (struct row_store *store = closure->store, *previous; store; store = previous) {
        previous = store->previous;
        free(store);
    }
    free(closure->reaches);
}

VECTOR_CLONES static void find_sinks(const struct closure *closure, const struct direct *direct,
                                     uint32_t source, uint64_t *row)
{
    uint64_t sinks[MAX_ROW_WORDS];
    memset(sinks, 0, direct->buckets.words * sizeof *sinks);
    sd3i_direct_add_flows(direct, source, sinks);
    find_beyond(closure, sinks, direct->buckets.words, row);
}

static void find_sources(const struct closure *closure, const struct direct *direct, uint32_t sink,
                         uint64_t *row)
{
    size_t words = direct->buckets.words;
    struct dense_graph flows = sd3i_direct_flow_graph(direct);
    uint64_t reaching[MAX_ROW_WORDS];
    memset(reaching, 0, words * sizeof *reaching);
    for (uint32_t source = 0; source < direct->solution.problem.instruction_count; source++)
        if (reaches(closure, source, sink))
            row_add(reaching, source);
    /* Only a direct source can lack a longer chain. */
    sd3i_direct_row(direct, sink, ANY_FLOW, ROW_BACKWARD, row);
    for (size_t word = 0; word < words; word++) {
        uint64_t left = row[word];
        for (row[word] = reaching[word]; left; left &= left - 1)
            if (flows.neighbor(direct, row_first(word, left), false, reaching) == NO_NODE)
                row_remove(row, row_first(word, left));
    }
}

bool sd3i_closure_holds(const struct closure *closure, const struct direct *direct, uint32_t source,
                        uint32_t sink)
{
    if (!reaches(closure, source, sink))
        return false;
    if (reach_of(closure, source)->is_cyclic || reach_of(closure, sink)->is_cyclic ||
        !(sd3i_direct_cell(direct, source, sink) & ANY_FLOW))
        return true;
    uint64_t row[MAX_ROW_WORDS];
    memset(row, 0, direct->buckets.words * sizeof *row);
    find_sinks(closure, direct, source, row);
    return row_has(row, sink);
}

void sd3i_closure_row(const struct closure *closure, const struct direct *direct,
                      uint32_t instruction, enum row_direction direction, uint64_t *row)
{
    if (direction == ROW_FORWARD)
        find_sinks(closure, direct, instruction, row);
    else
        find_sources(closure, direct, instruction, row);
}
