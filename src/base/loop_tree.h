/*
 * loop_tree.h - the tree of loops as they ran, with recursion folded as <sd3/ranking.h> says. Both
 * libraries have a copy: profiles and surveys grow the same tree.
 */
#ifndef SD3_BASE_LOOP_TREE_H
#define SD3_BASE_LOOP_TREE_H

#include "base/array.h"

#include <stdint.h>

struct tree_node {
    uint32_t loop;
    uint32_t parent; /* It comes before its children. Node 0 is the root, and is no loop. */
    uint32_t next_in_bucket;
    bool is_recursive;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work;
    uint64_t accesses;
};

struct loop_tree {
    ARRAY_OF(struct tree_node) nodes;
    uint32_t *buckets;
    unsigned bucket_bits;
};

/* Makes the root. False if memory ran out; the tree must be destroyed either way. */
bool sd3i_tree_init(struct loop_tree *tree);
void sd3i_tree_destroy(struct loop_tree *tree);

/* The node of a loop that begins in the node `from`, or 0 if it has none yet. */
uint32_t sd3i_tree_find(const struct loop_tree *tree, uint32_t from, uint32_t loop);

/* Makes that node. 0 if memory ran out. */
uint32_t sd3i_tree_add(struct loop_tree *tree, uint32_t from, uint32_t loop, bool is_recursive);

#endif
