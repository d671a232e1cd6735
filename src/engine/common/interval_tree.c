#include "engine/common/interval_tree.h"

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
    const struct interval *inner = child->child[!tall];
    if (inner && inner->height > height_of(child->child[tall]))
        raise_child(&node->child[tall], !tall);
    raise_child(link, tall);
}

/* These return whether the subtree's summary may have changed. Above one that has not, none has. */
static bool restore(struct interval **link)
{
    uint64_t reach = (*link)->reach;
    unsigned height = (*link)->height;
    rebalance(link);
    return (*link)->reach != reach || (*link)->height != height;
}

static bool insert(struct interval **tree, struct interval *interval)
{
    if (*tree)
        return insert(&(*tree)->child[interval->range.first > (*tree)->range.first], interval) &&
               restore(tree);
    *interval = (struct interval){interval->range, interval->range.last, .height = 1};
    *tree = interval;
    return true;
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

static bool take_out(struct interval **tree, struct interval *interval)
{
    struct interval *node = *tree;
    if (node != interval)
        return take_out(&node->child[interval->range.first > node->range.first], interval) &&
               restore(tree);
    if (node->child[1]) {
        struct interval *heir = remove_lowest(&node->child[1]);
        heir->child[0] = node->child[0];
        heir->child[1] = node->child[1];
        *tree = heir;
        rebalance(tree);
    } else {
        *tree = node->child[0];
    }
    return true;
}

static bool refresh(struct interval *node, const struct interval *interval)
{
    if (node != interval &&
        !refresh(node->child[interval->range.first > node->range.first], interval))
        return false;
    uint64_t reach = node->reach;
    summarize(node);
    return node->reach != reach;
}

void sd3i_interval_insert(struct interval **tree, struct interval *interval)
{
    insert(tree, interval);
}

void sd3i_interval_remove(struct interval **tree, struct interval *interval)
{
    take_out(tree, interval);
}

void sd3i_interval_resize(struct interval *tree, struct interval *interval, uint64_t last)
{
    interval->range.last = last;
    refresh(tree, interval);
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
