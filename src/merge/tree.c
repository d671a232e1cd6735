/* tree.c - the parts' trees of loops, laid over each other. */
#include "merge/merger.h"

#include <stdlib.h>

/* The merged node, which may be CUT_NODE; 0 if memory ran out. */
static uint32_t find_node(struct loop_tree *tree, uint32_t parent, uint32_t loop, bool is_recursive)
{
    uint32_t node = parent == CUT_NODE ? CUT_NODE : sd3i_tree_find(tree, parent, loop);
    if (node)
        return node;
    return tree->nodes.count > SD3_MAX_TREE_NODES ? CUT_NODE
                                                  : sd3i_tree_add(tree, parent, loop, is_recursive);
}

static bool add_tree(struct loop_tree *tree, const struct part *part)
{
    const sd3_loop_tree *from = part->profile->tree;
    uint32_t *places = calloc(from->node_count + 1, sizeof *places);
    bool done = places;
    for (size_t i = 1; done && i < from->node_count; i++) {
        const sd3_loop_node *node = &from->nodes[i];
        places[i] =
            find_node(tree, places[node->parent], merged_loop(part, node->loop), node->recursive);
        struct tree_node *sum = &tree->nodes.items[places[i]];
        add_up(&sum->invocations, node->invocations);
        add_up(&sum->iterations, node->iterations);
        add_up(&sum->work, node->work);
        add_up(&sum->accesses, node->accesses);
        done = places[i];
    }
    add_up(&tree->nodes.items[CUT_NODE].invocations, from->cut);
    free(places);
    return done;
}

bool sd3i_merge_tree(struct merger *merger)
{
    struct tally tally = {0};
    bool done = sd3i_tally_need_tree(&tally.tree);
    FOR_EACH_TALLIED (part, merger) {
        done = done && (!part->profile->tree || add_tree(&tally.tree, part));
    }
    done = done && sd3i_profile_add_tree(&(struct draft){&tally, merger->profile});
    sd3i_tree_destroy(&tally.tree);
    return done;
}
