/*
 * code_graph.h - the code that each loop could reach.
 *
 * Loops and routines are the nodes. A node holds the code that was declared in it. A loop also
 * leads to the loops in its text, and to the loops and routines that the events show to have run
 * inside it, which is how calls through pointers are followed.
 */
#ifndef SD3_PROFILE_CODE_GRAPH_H
#define SD3_PROFILE_CODE_GRAPH_H

#include "profile/tally.h"

/* The nodes are the tally's loops, and then the routines. */
struct code_graph {
    const sd3_code_info *code;
    size_t code_count;
    size_t first_routine;
    size_t node_count;
    size_t *starts;                  /* Of each node's entries, and then their end. */
    size_t *entries;                 /* A node, or `node_count` plus a place in `code`. */
    ARRAY_OF(sd3_code_info) implied; /* The code, if none was declared. */
};

/* False if memory ran out. The graph must be destroyed either way. */
bool sd3i_code_graph_build(struct code_graph *graph, const struct tally *tally,
                           const sd3_profile *profile);
void sd3i_code_graph_destroy(struct code_graph *graph);

#endif
