/*
 * graph_loops.h - the loops of a flow graph, and how they nest.
 *
 * A *back edge* leads from a *latch* to a node that dominates it, the *header*. A natural loop is a
 * header and all that reaches its latches without passing it. Take the graph, or a natural loop
 * without its back edges, and shrink the natural loops in it to nodes: each strongly connected
 * component that still has a cycle is an irreducible loop. So every cycle lies in a loop.
 */
#ifndef SD3_BASE_GRAPH_LOOPS_H
#define SD3_BASE_GRAPH_LOOPS_H

#include "base/array.h"
#include "base/graph.h"

struct graph_loop {
    uint32_t header; /* Of an irreducible one: its first node, which is an entry. */
    uint32_t parent; /* It comes earlier, or is NO_NODE. */
    bool irreducible;
};

typedef ARRAY_OF(struct graph_loop) graph_loop_list;

/*
 * The nodes must be numbered in reverse postorder. Fills an empty list, in the order of the
 * headers, and gives each node its innermost loop or NO_NODE. False if memory ran out.
 *
 * `splits` may be NULL. If splits[latch] is its header, the back edges from that latch and earlier
 * ones form a loop of their own, inside that of the later ones.
 */
bool sd3i_graph_loops(const struct graph *graph, const struct dominance *tree,
                      const uint32_t *splits, graph_loop_list *loops, uint32_t *innermost);

#endif
