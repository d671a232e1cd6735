#include "base/graph_loops.h"

#include "base/compiler.h"
#include "base/id_set.h"

#include <stdlib.h>

/* A node stands for itself, or for the outermost loop found so far that it heads. */
struct member {
    uint32_t leader; /* Towards the node that stands for it. */
    uint32_t heads;  /* That loop, or NO_NODE. */
    uint32_t around; /* The loop that has it directly, or NO_NODE. */
    bool is_taken;
};

/* Loops are found from the inside out, and from the last header to the first. */
struct finder {
    const struct graph *graph;
    const struct dominance *tree;
    struct member *members;
    uint32_t *innermost;
    graph_loop_list found;
    ARRAY_OF(uint32_t) latches;
    ARRAY_OF(uint32_t) body;
    ARRAY_OF(struct graph_edge) shrunk; /* The edges between members of the same loop, or none. */
};

static uint32_t leader_of(struct member *members, uint32_t node)
{
    while (members[node].leader != node)
        node = members[node].leader = members[members[node].leader].leader;
    return node;
}

static bool take(struct finder *finder, uint32_t header, uint32_t node)
{
    if (node == header || finder->members[node].is_taken)
        return true;
    finder->members[node].is_taken = true;
    return ARRAY_PUSH(finder->body, node);
}

static bool take_predecessors(struct finder *finder, uint32_t header, uint32_t node)
{
    FOR_NEIGHBORS (from, finder->graph->predecessors, node) {
        uint32_t leader = leader_of(finder->members, *from);
        if (leader != node && !(ARRAY_PUSH(finder->shrunk, (struct graph_edge){leader, node}) &&
                                take(finder, header, leader)))
            return false;
    }
    return true;
}

/* Puts what a node stands for directly into a loop. */
static void enclose(struct finder *finder, uint32_t node, uint32_t loop)
{
    uint32_t inner = finder->members[node].heads;
    *(inner == NO_NODE ? &finder->innermost[node] : &finder->found.items[inner].parent) = loop;
}

/* The body has the latches so far. */
static bool close_loop(struct finder *finder, uint32_t header)
{
    uint32_t loop = (uint32_t)finder->found.count;
    if (!ARRAY_PUSH(finder->found, (struct graph_loop){header, NO_NODE}))
        return false;
    for (size_t i = 0; i < finder->body.count; i++)
        if (!take_predecessors(finder, header, finder->body.items[i]))
            return false;
    for (size_t i = 0; i < finder->body.count; i++) {
        uint32_t node = finder->body.items[i];
        enclose(finder, node, loop);
        finder->members[node].leader = header;
        finder->members[node].around = loop;
    }
    enclose(finder, header, loop);
    finder->members[header].heads = loop;
    finder->body.count = 0;
    return true;
}

static bool find_natural(struct finder *finder, uint32_t header, const uint32_t *splits)
{
    finder->latches.count = 0;
    FOR_NEIGHBORS (from, finder->graph->predecessors, header)
        if (graph_dominates(finder->tree, header, *from) && !ARRAY_PUSH(finder->latches, *from))
            return false;
    size_t count = finder->latches.count;
    if (count > 1)
        qsort(finder->latches.items, count, sizeof(uint32_t), sd3i_compare_ids);
    for (size_t i = 0; i < count; i++) {
        uint32_t latch = finder->latches.items[i];
        bool closes = i + 1 == count ||
                      (splits && splits[latch] == header && finder->latches.items[i + 1] != latch);
        if (!take(finder, header, leader_of(finder->members, latch)) ||
            (closes && !close_loop(finder, header)))
            return false;
    }
    return true;
}

static bool find_irreducible(struct finder *finder)
{
    uint32_t count = finder->graph->count, component_count;
    for (uint32_t node = 0; node < count; node++)
        if (finder->members[node].leader == node && !take_predecessors(finder, NO_NODE, node))
            return false;
    struct graph shrunk = {0};
    uint32_t *components = calloc((size_t)count + 1, sizeof *components);
    struct region {
        uint32_t size, loop;
    } *regions = calloc((size_t)count + 1, sizeof *regions);
    bool ok = components && regions &&
              sd3i_graph_build(&shrunk, count, finder->shrunk.items, finder->shrunk.count) &&
              sd3i_graph_components(&shrunk, components, &component_count);
    for (uint32_t node = 0; ok && node < count; node++)
        regions[components[node]] = (struct region){regions[components[node]].size + 1, NO_NODE};
    for (uint32_t node = 0; ok && node < count; node++) {
        struct region *region = &regions[components[node]];
        if (region->size == 1)
            continue;
        if (region->loop == NO_NODE) {
            region->loop = (uint32_t)finder->found.count;
            ok = ARRAY_PUSH(finder->found,
                            (struct graph_loop){node, finder->members[node].around, true});
        }
        enclose(finder, node, region->loop);
    }
    sd3i_graph_free(&shrunk);
    free(components);
    free(regions);
    return ok;
}

/* Of loops with one header, the outer was found later. */
static bool sort_loops(struct finder *finder, graph_loop_list *loops)
{
    size_t count = finder->found.count;
    uint32_t *starts = calloc((size_t)finder->graph->count + 1, sizeof *starts);
    uint32_t *places = calloc(count + 1, sizeof *places);
    bool ok = starts && places && ARRAY_RESERVE(*loops, count);
    if (ok) {
        const struct graph_loop *found = finder->found.items;
        for (size_t i = 0; i < count; i++)
            starts[found[i].header]++;
        for (uint32_t node = 0; node < finder->graph->count; node++)
            starts[node + 1] += starts[node];
        for (size_t i = 0; i < count; i++)
            places[i] = --starts[found[i].header];
        for (size_t i = 0; i < count; i++) {
            loops->items[places[i]] = found[i];
            if (found[i].parent != NO_NODE)
                loops->items[places[i]].parent = places[found[i].parent];
        }
        for (uint32_t node = 0; node < finder->graph->count; node++)
            if (finder->innermost[node] != NO_NODE)
                finder->innermost[node] = places[finder->innermost[node]];
        loops->count = count;
    }
    free(starts);
    free(places);
    return ok;
}

bool sd3i_graph_loops(const struct graph *graph, const struct dominance *tree,
                      const uint32_t *splits, graph_loop_list *loops, uint32_t *innermost)
{
    struct finder finder = {graph, tree, calloc((size_t)graph->count + 1, sizeof(struct member)),
                            innermost};
    bool ok = finder.members;
    for (uint32_t node = 0; ok && node < graph->count; node++) {
        finder.members[node] = (struct member){node, NO_NODE, NO_NODE};
        innermost[node] = NO_NODE;
    }
    for (uint32_t node = graph->count; ok && node-- > 0;)
        ok = find_natural(&finder, node, splits);
    ok = ok && find_irreducible(&finder) && sort_loops(&finder, loops);
    free(finder.members);
    free(finder.found.items);
    free(finder.latches.items);
    free(finder.body.items);
    free(finder.shrunk.items);
    return ok;
}
