/*
 * interval_tree.h - a balanced (AVL) tree of ranges, for finding those that overlap a query.
 *
 * Nodes are embedded in their owners. Ranges may overlap, but no two start at one address. A tree
 * is a pointer to its root, and NULL is an empty tree.
 */
#ifndef SD3_ENGINE_COMMON_INTERVAL_TREE_H
#define SD3_ENGINE_COMMON_INTERVAL_TREE_H

#include "engine/common/stride.h"

struct interval {
    struct range range;        /* Set before insertion. */
    uint64_t reach;            /* The greatest last address in this subtree. */
    struct interval *child[2]; /* Lower, higher. */
    unsigned height;
};

/* Returns false to stop the search. It must not change the tree. */
typedef bool interval_visitor(void *context, struct interval *interval);

void sd3i_interval_insert(struct interval **tree, struct interval *interval);
void sd3i_interval_remove(struct interval **tree, struct interval *interval);
void sd3i_interval_resize(struct interval *tree, struct interval *interval, uint64_t last);

/* The interval with the lowest start at or after `address`, or NULL. */
struct interval *sd3i_interval_from(struct interval *tree, uint64_t address);

/* Visits the intervals that overlap `range`, by ascending start. False if the visitor stopped. */
bool sd3i_interval_search(struct interval *tree, struct range range, interval_visitor *visit,
                          void *context);

#endif
