#include "static/solve/closure.h"

#include "static/solve/pair.h"

#include <stdlib.h>
#include <string.h>

/* Past this many users in a line, a row is quicker to read than the line is to follow. */
enum {
    MAX_LINKS = 16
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
    return &closure->reaches[closure->components[instruction]];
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
VECTOR_CLONES static void find_beyond(const struct closure *closure, const uint64_t *sinks,
                                      size_t words, uint64_t *beyond)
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

VECTOR_CLONES static uint32_t count_row(const uint64_t *row, size_t words)
{
    return row_count(row, words);
}

/* The one other instruction that this one flows to, if it writes no memory; or NO_NODE. */
static uint32_t only_user(const struct solution *solution, uint32_t instruction)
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

static bool keep_row(struct reach *reach, const uint64_t *row, size_t end)
{
    size_t first = 0;
    while (first < end && !row[first])
        first++;
    while (first < end && !row[end - 1])
        end--;
    if (first == end)
        return true;
    reach->row = malloc((end - first) * sizeof *row);
    if (!reach->row)
        return false;
    memcpy(reach->row, row + first, (end - first) * sizeof *row);
    reach->first = (uint32_t)first;
    reach->words = (uint32_t)(end - first);
    reach->size = count_row(reach->row, reach->words);
    return true;
}

/* All later components are closed already, and this one's reach is still empty. */
static bool close_component(struct closure *closure, const struct direct *direct,
                            const uint32_t *members, uint32_t count, uint64_t *pairs)
{
    struct reach *reach = &closure->reaches[closure->components[*members]];
    uint32_t user = count == 1 ? only_user(&direct->solution, *members) : NO_NODE;
    if (user != NO_NODE && reach_of(closure, user)->links < MAX_LINKS) {
        const struct reach *onward = reach_of(closure, user);
        *reach = (struct reach){.size = onward->size + !onward->is_cyclic,
                                .user = user,
                                .links = (uint8_t)(onward->links + 1)};
        *pairs += onward->size;
        return true;
    }
    size_t words = direct->buckets.words;
    uint64_t sinks[MAX_ROW_WORDS], beyond[MAX_ROW_WORDS];
    memset(sinks, 0, words * sizeof *sinks);
    memset(beyond, 0, words * sizeof *beyond);
    for (uint32_t i = 0; i < count; i++)
        sd3i_direct_row(direct, members[i], ANY_FLOW, ROW_FORWARD, sinks);
    find_beyond(closure, sinks, words, beyond);
    reach->is_cyclic = row_has(sinks, *members);
    row_unite(sinks, beyond, words);
    if (!keep_row(reach, sinks, words))
        return false;
    /* A turn around the cycle makes any chain longer. */
    *pairs += reach->is_cyclic ? (uint64_t)count * reach->size : count_row(beyond, words);
    return true;
}

static uint32_t flow_neighbor(const void *direct, uint32_t node, bool is_reversed,
                              const uint64_t *among)
{
    return sd3i_direct_flow_among(direct, node, is_reversed ? ROW_BACKWARD : ROW_FORWARD, among);
}

bool sd3i_closure_build(struct closure *closure, const struct direct *direct, uint64_t *pairs)
{
    struct dense_graph flows = {direct->solution.problem.instruction_count, direct, flow_neighbor};
    uint32_t *members = calloc((size_t)flows.count + 1, sizeof *members);
    uint32_t *components = closure->components =
        calloc((size_t)flows.count + 1, sizeof *components);
    bool ok = members && components &&
              sd3i_graph_dense_components(&flows, components, &closure->count, members) &&
              (closure->reaches = calloc((size_t)closure->count + 1, sizeof *closure->reaches));
    for (uint32_t end = flows.count, first; ok && end > 0; end = first) {
        for (first = end - 1;
             first > 0 && components[members[first - 1]] == components[members[first]];)
            first--;
        ok = close_component(closure, direct, members + first, end - first, pairs);
    }
    free(members);
    return ok;
}

void sd3i_closure_free(struct closure *closure)
{
    for (uint32_t i = 0; closure->reaches && i < closure->count; i++)
        free(closure->reaches[i].row);
    free(closure->reaches);
    free(closure->components);
}

static void find_sinks(const struct closure *closure, const struct direct *direct, uint32_t source,
                       uint64_t *row)
{
    uint64_t sinks[MAX_ROW_WORDS];
    memset(sinks, 0, direct->buckets.words * sizeof *sinks);
    sd3i_direct_row(direct, source, ANY_FLOW, ROW_FORWARD, sinks);
    find_beyond(closure, sinks, direct->buckets.words, row);
}

static void find_sources(const struct closure *closure, const struct direct *direct, uint32_t sink,
                         uint64_t *row)
{
    size_t words = direct->buckets.words;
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
            if (sd3i_direct_flow_among(direct, row_first(word, left), ROW_FORWARD, reaching) ==
                NO_NODE)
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
