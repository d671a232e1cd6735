#include "engine/interval_tree.h"

#include "base/compiler.h"

static unsigned height_of(const struct interval *node)
{
    return node ? node->height : 0;
}

static void summarize(struct interval *node)
{
    node->reach = node->range.last;
    node->height = 1;
    for (int side = 0; side < 2; side++) {
        const struct interval *child = node->child[side];
        if (child) {
            node->reach = max_u64(node->reach, child->reach);
            node->height = child->height >= node->height ? child->height + 1 : node->height;
        }
    }
}

/* Makes the child on `side` the root of the subtree. */
static void raise_child(struct interval **link, bool side)
{
    struct interval *node = *link, *child = node->child[side];
    node->child[side] = child->child[!side];
    child->child[!side] = node;
    summarize(node);
    summarize(child);
    *link = child;
}

static void rebalance(struct interval **link)
{
    struct interval *node = *link;
    bool tall = height_of(node->child[1]) > height_of(node->child[0]);
    struct interval *child = node->child[tall];
    if (!child || child->height <= height_of(node->child[!tall]) + 1) {
        summarize(node);
        return;
    }
    if (height_of(child->child[!tall]) > height_of(child->child[tall]))
        raise_child(&node->child[tall], !tall);
    raise_child(link, tall);
}

void sd3i_interval_insert(struct interval **tree, struct interval *interval)
{
    if (*tree) {
        sd3i_interval_insert(&(*tree)->child[interval->range.first > (*tree)->range.first],
                             interval);
    } else {
        interval->child[0] = interval->child[1] = NULL;
        *tree = interval;
    }
    rebalance(tree);
}

static struct interval *remove_lowest(struct interval **tree)
{
    struct interval *node = *tree;
    if (!node->child[0]) {
        *tree = node->child[1];
        return node;
    }
    struct interval *lowest = remove_lowest(&node->child[0]);
    rebalance(tree);
    return lowest;
}

void sd3i_interval_remove(struct interval **tree, struct interval *interval)
{
    struct interval *node = *tree;
    if (node != interval) {
        sd3i_interval_remove(&node->child[interval->range.first > node->range.first], interval);
    } else if (node->child[1]) {
        struct interval *heir = remove_lowest(&node->child[1]);
        heir->child[0] = node->child[0];
        heir->child[1] = node->child[1];
        *tree = heir;
    } else {
        *tree = node->child[0];
        return;
    }
    rebalance(tree);
}

struct interval *sd3i_interval_from(struct interval *tree, uint64_t address)
{
    struct interval *best = NULL;
    while (tree && tree->range.first != address) {
        bool below = tree->range.first < address;
        best = below ? best : tree;
        tree = tree->child[below];
    }
    return tree ? tree : best;
}

bool sd3i_interval_search(struct interval *tree, struct range range, interval_visitor *visit,
                          void *context)
{
    for (; tree && tree->reach >= range.first; tree = tree->child[1]) {
        if (!sd3i_interval_search(tree->child[0], range, visit, context))
            return false;
        if (tree->range.first > range.last)
            break;
        if (tree->range.last >= range.first && !visit(context, tree))
            return false;
    }
    return true;
}
