/*
 * graph.h - directed graphs: orders, strongly connected components and dominators.
 *
 * Nothing here recurses, and all takes near-linear time. Nodes and edges number below 2^32 - 1.
 * Functions that return false have run out of memory.
 */
#ifndef SD3_BASE_GRAPH_H
#define SD3_BASE_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_NODE UINT32_MAX

struct graph_edge {
    uint32_t from;
    uint32_t to;
};

/* Node n's neighbors are nodes[starts[n]] to nodes[starts[n + 1] - 1], in the edges' order. */
struct adjacency {
    uint32_t *starts;
    uint32_t *nodes;
};

struct graph {
    uint32_t count;
    struct adjacency successors;
    struct adjacency predecessors;
};

#define FOR_NEIGHBORS(neighbor, adjacency, node)                                    \
    for (const uint32_t *(neighbor) = (adjacency).nodes + (adjacency).starts[node]; \
         (neighbor) < (adjacency).nodes + (adjacency).starts[(node) + 1]; (neighbor)++)

/* The graph must be freed even if this fails. */
bool sd3i_graph_build(struct graph *graph, uint32_t count, const struct graph_edge *edges,
                      size_t edge_count);
void sd3i_graph_free(struct graph *graph);

/* Gives each node its place in a reverse postorder from `root`, or NO_NODE if it is not reached. */
bool sd3i_graph_order(const struct graph *graph, uint32_t root, uint32_t *places);

/* Numbers the strongly connected components so that no edge leads to a lower number. */
bool sd3i_graph_components(const struct graph *graph, uint32_t *components, uint32_t *count);

/* A graph with too many edges to list. */
struct dense_graph {
    uint32_t count;
    const void *context;
    /* Any successor of `node`, or predecessor, that is in the bit row `among`; or NO_NODE. */
    uint32_t (*neighbor)(const void *context, uint32_t node, bool is_reversed,
                         const uint64_t *among);
};

/*
 * Sorts the nodes into `members`, so that a strongly connected component's are together and no edge
 * leads to an earlier component. `starts_component` gets a flag for each place. It asks at most
 * six questions a node.
 */
bool sd3i_graph_dense_components(const struct dense_graph *graph, uint32_t *members,
                                 bool *starts_component);

/* A node in the dominator tree, whose nodes are ranked in preorder. */
struct dominance {
    uint32_t parent; /* The immediate dominator, or NO_NODE. */
    uint32_t rank;
    uint32_t size; /* Of its subtree. */
};

/* Node 0 is the entry, and must reach every node. */
bool sd3i_graph_dominators(const struct graph *graph, struct dominance *tree);

static inline bool graph_dominates(const struct dominance *tree, uint32_t dominator, uint32_t node)
{
    return tree[node].rank - tree[dominator].rank < tree[dominator].size;
}

#endif
