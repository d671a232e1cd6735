#include "base/graph.h"

#include "base/bit_rows.h"

#include <stdlib.h>
#include <string.h>

static bool build_adjacency(struct adjacency *adjacency, uint32_t count,
                            const struct graph_edge *edges, size_t edge_count, bool is_reversed)
{
    uint32_t *starts = adjacency->starts = calloc((size_t)count + 1, sizeof *starts);
    adjacency->nodes = calloc(edge_count + 1, sizeof *adjacency->nodes);
    if (!starts || !adjacency->nodes)
        return false;
    for (size_t i = 0; i < edge_count; i++)
        starts[is_reversed ? edges[i].to : edges[i].from]++;
    for (uint32_t node = 0; node < count; node++)
        starts[node + 1] += starts[node];
    for (size_t i = edge_count; i-- > 0;)
        adjacency->nodes[--starts[is_reversed ? edges[i].to : edges[i].from]] =
            is_reversed ? edges[i].from : edges[i].to;
    return true;
}

bool sd3i_graph_build(struct graph *graph, uint32_t count, const struct graph_edge *edges,
                      size_t edge_count)
{
    *graph = (struct graph){count};
    return build_adjacency(&graph->successors, count, edges, edge_count, false) &&
           build_adjacency(&graph->predecessors, count, edges, edge_count, true);
}

void sd3i_graph_free(struct graph *graph)
{
    free(graph->successors.starts);
    free(graph->successors.nodes);
    free(graph->predecessors.starts);
    free(graph->predecessors.nodes);
    *graph = (struct graph){0};
}

/* A depth-first search, from one root after another. */
struct search {
    struct visit {
        uint32_t number; /* 1 + its place in preorder, or 0 if it has not been reached. */
        uint32_t parent;
        uint32_t next_edge;
    } *visits;
    uint32_t *preorder;
    uint32_t *postorder;
    uint32_t reached;
    uint32_t finished;
};

static bool search_start(struct search *search, uint32_t count)
{
    *search = (struct search){calloc((size_t)count + 1, sizeof *search->visits),
                              calloc((size_t)count + 1, sizeof *search->preorder),
                              calloc((size_t)count + 1, sizeof *search->postorder)};
    return search->visits && search->preorder && search->postorder;
}

static void search_free(struct search *search)
{
    free(search->visits);
    free(search->preorder);
    free(search->postorder);
}

/* Returns the node to go on from. */
static uint32_t reach(struct search *search, const struct adjacency *edges, uint32_t parent,
                      uint32_t node)
{
    if (search->visits[node].number)
        return parent;
    search->preorder[search->reached++] = node;
    search->visits[node] = (struct visit){search->reached, parent, edges->starts[node]};
    return node;
}

static void search_from(struct search *search, const struct adjacency *edges, uint32_t root)
{
    for (uint32_t node = reach(search, edges, NO_NODE, root); node != NO_NODE;) {
        struct visit *visit = &search->visits[node];
        if (visit->next_edge < edges->starts[node + 1]) {
            node = reach(search, edges, node, edges->nodes[visit->next_edge++]);
        } else {
            search->postorder[search->finished++] = node;
            node = visit->parent;
        }
    }
}

bool sd3i_graph_order(const struct graph *graph, uint32_t root, uint32_t *places)
{
    struct search search;
    bool ok = search_start(&search, graph->count);
    if (ok)
        search_from(&search, &graph->successors, root);
    for (uint32_t node = 0; node < graph->count; node++)
        places[node] = NO_NODE;
    for (uint32_t i = 0; i < search.finished; i++)
        places[search.postorder[i]] = search.finished - 1 - i;
    search_free(&search);
    return ok;
}

/* Kosaraju's algorithm. */
bool sd3i_graph_components(const struct graph *graph, uint32_t *components, uint32_t *count)
{
    struct search forward, backward = {0};
    bool ok = search_start(&forward, graph->count) && search_start(&backward, graph->count);
    *count = 0;
    for (uint32_t node = 0; ok && node < graph->count; node++)
        search_from(&forward, &graph->successors, node);
    for (uint32_t i = forward.finished; i-- > 0;) {
        uint32_t first = backward.reached;
        search_from(&backward, &graph->predecessors, forward.postorder[i]);
        for (uint32_t member = first; member < backward.reached; member++)
            components[backward.preorder[member]] = *count;
        *count += first < backward.reached;
    }
    search_free(&forward);
    search_free(&backward);
    return ok;
}

/* Appends what it reaches to `postorder`, and returns the new end.
   `path` has room for all nodes. */
static uint32_t *search_dense(const struct dense_graph *graph, bool is_reversed, uint32_t root,
                              uint64_t *unreached, uint32_t *path, uint32_t *postorder)
{
    size_t length = 0;
    for (uint32_t node = row_has(unreached, root) ? root : NO_NODE;;) {
        if (node != NO_NODE) {
            row_remove(unreached, node);
            path[length++] = node;
        } else if (length) {
            *postorder++ = path[--length];
        }
        if (!length)
            return postorder;
        node = graph->neighbor(graph->context, path[length - 1], is_reversed, unreached);
    }
}

/*
 * Moves plain sinks and sources from `open` to the two ends of `members`, and returns how many are
 * sources. Where most edges lead to higher numbers, that leaves little to search.
 */
static uint32_t trim(const struct dense_graph *graph, uint64_t *open, uint32_t *members)
{
    uint32_t sources = 0, end = graph->count;
    for (uint32_t node = graph->count; node-- > 0;) {
        if (graph->neighbor(graph->context, node, false, open) == NO_NODE) {
            row_remove(open, node);
            members[--end] = node;
        }
    }
    for (size_t word = 0; word < row_words(graph->count); word++) {
        for (uint64_t left = open[word]; left; left &= left - 1) {
            uint32_t node = row_first(word, left);
            if (graph->neighbor(graph->context, node, true, open) == NO_NODE) {
                row_remove(open, node);
                members[sources++] = node;
            }
        }
    }
    return sources;
}

/* Kosaraju's algorithm, on what trimming leaves. */
bool sd3i_graph_dense_components(const struct dense_graph *graph, uint32_t *members,
                                 bool *starts_component)
{
    size_t words = row_words(graph->count);
    uint64_t *forward = malloc((2 * words + 1) * sizeof *forward);
    uint32_t *path = malloc(((size_t)graph->count * 2 + 1) * sizeof *path);
    bool ok = forward && path;
    if (ok) {
        uint64_t *backward = forward + words;
        uint32_t *postorder = path + graph->count, *finished = postorder;
        for (size_t word = 0; word < words; word++)
            forward[word] = row_range(word, 0, graph->count);
        uint32_t *next = members + trim(graph, forward, members);
        memcpy(backward, forward, words * sizeof *forward);
        memset(starts_component, true, graph->count);
        for (size_t word = 0; word < words; word++)
            while (forward[word])
                finished = search_dense(graph, false, row_first(word, forward[word]), forward, path,
                                        finished);
        while (finished > postorder) {
            uint32_t *first = next;
            next = search_dense(graph, true, *--finished, backward, path, next);
            while (++first < next)
                starts_component[first - members] = false;
        }
    }
    free(forward);
    free(path);
    return ok;
}

/* A node in Lengauer and Tarjan's algorithm. Nodes go by their places in preorder. */
struct candidate {
    uint32_t semidominator;
    uint32_t dominator;
    uint32_t ancestor; /* In the forest of those done, or NO_NODE. */
    uint32_t best;     /* The one with the least semidominator on the way to that ancestor. */
    uint32_t bucket;   /* The first that it semidominates, or NO_NODE. */
    uint32_t next_in_bucket;
};

/* `path` has room for all nodes. */
static uint32_t best_above(struct candidate *all, uint32_t node, uint32_t *path)
{
    size_t length = 0;
    for (uint32_t at = node;
         all[at].ancestor != NO_NODE && all[all[at].ancestor].ancestor != NO_NODE;
         at = all[at].ancestor)
        path[length++] = at;
    while (length > 0) {
        struct candidate *below = &all[path[--length]], *above = &all[below->ancestor];
        if (all[above->best].semidominator < all[below->best].semidominator)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return all[node].best;
}

static void find_dominators(const struct graph *graph, struct search *search, struct candidate *all)
{
    uint32_t *path = search->postorder;
    for (uint32_t i = 0; i < graph->count; i++)
        all[i] = (struct candidate){i, 0, NO_NODE, i, NO_NODE};
    for (uint32_t i = graph->count; i-- > 1;) {
        uint32_t node = search->preorder[i];
        uint32_t parent = search->visits[search->visits[node].parent].number - 1;
        FOR_NEIGHBORS (from, graph->predecessors, node) {
            uint32_t best = best_above(all, search->visits[*from].number - 1, path);
            if (all[best].semidominator < all[i].semidominator)
                all[i].semidominator = all[best].semidominator;
        }
        all[i].next_in_bucket = all[all[i].semidominator].bucket;
        all[all[i].semidominator].bucket = i;
        all[i].ancestor = parent;
        for (uint32_t at = all[parent].bucket; at != NO_NODE; at = all[at].next_in_bucket) {
            uint32_t best = best_above(all, at, path);
            all[at].dominator = all[best].semidominator < all[at].semidominator ? best : parent;
        }
        all[parent].bucket = NO_NODE;
    }
    for (uint32_t i = 1; i < graph->count; i++)
        if (all[i].dominator != all[i].semidominator)
            all[i].dominator = all[all[i].dominator].dominator;
}

static void plant_tree(struct search *search, const struct candidate *all, struct dominance *tree)
{
    const uint32_t *nodes = search->preorder;
    uint32_t *next_ranks = search->postorder;
    for (uint32_t i = 0; i < search->reached; i++)
        tree[nodes[i]] = (struct dominance){i ? nodes[all[i].dominator] : NO_NODE, 0, 1};
    for (uint32_t i = search->reached; i-- > 1;)
        tree[tree[nodes[i]].parent].size += tree[nodes[i]].size;
    next_ranks[0] = 1;
    for (uint32_t i = 1; i < search->reached; i++) {
        struct dominance *node = &tree[nodes[i]];
        node->rank = next_ranks[node->parent];
        next_ranks[node->parent] += node->size;
        next_ranks[nodes[i]] = node->rank + 1;
    }
}

bool sd3i_graph_dominators(const struct graph *graph, struct dominance *tree)
{
    struct search search;
    struct candidate *all = calloc((size_t)graph->count + 1, sizeof *all);
    bool ok = search_start(&search, graph->count) && all;
    if (ok && graph->count) {
        search_from(&search, &graph->successors, 0);
        find_dominators(graph, &search, all);
        plant_tree(&search, all, tree);
    }
    search_free(&search);
    free(all);
    return ok;
}
