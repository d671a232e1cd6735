#include "base/loop_tree.h"

#include "base/compiler.h"
#include "base/heap.h"

enum {
    FIRST_BUCKET_BITS = 6
};

static uint32_t *bucket_of(const struct loop_tree *tree, uint32_t parent, uint32_t loop)
{
    return &tree->buckets[hash_u64((uint64_t)parent << 32 | loop) >> (64 - tree->bucket_bits)];
}

static void enter(struct loop_tree *tree, uint32_t id)
{
    struct tree_node *node = &tree->nodes.items[id];
    uint32_t *bucket = bucket_of(tree, node->parent, node->loop);
    node->next_in_bucket = *bucket;
    *bucket = id;
}

static bool make_buckets(struct loop_tree *tree, unsigned bits)
{
    uint32_t *buckets = sd3i_calloc((size_t)1 << bits, sizeof *buckets);
    if (!buckets)
        return false;
    sd3i_free(tree->buckets);
    tree->buckets = buckets;
    tree->bucket_bits = bits;
    for (uint32_t id = 1; id < tree->nodes.count; id++)
        enter(tree, id);
    return true;
}

bool sd3i_tree_init(struct loop_tree *tree)
{
    *tree = (struct loop_tree){0};
    return ARRAY_PUSH(tree->nodes, (struct tree_node){0}) && make_buckets(tree, FIRST_BUCKET_BITS);
}

void sd3i_tree_destroy(struct loop_tree *tree)
{
    sd3i_free(tree->nodes.items);
    sd3i_free(tree->buckets);
}

static uint32_t folded(const struct loop_tree *tree, uint32_t id)
{
    return tree->nodes.items[id].is_recursive ? tree->nodes.items[id].parent : id;
}

uint32_t sd3i_tree_find(const struct loop_tree *tree, uint32_t from, uint32_t loop)
{
    const struct tree_node *nodes = tree->nodes.items;
    uint32_t parent = folded(tree, from), id = *bucket_of(tree, parent, loop);
    while (id && (nodes[id].parent != parent || nodes[id].loop != loop))
        id = nodes[id].next_in_bucket;
    return id;
}

uint32_t sd3i_tree_add(struct loop_tree *tree, uint32_t from, uint32_t loop, bool is_recursive)
{
    struct tree_node node = {loop, folded(tree, from), .is_recursive = is_recursive};
    uint32_t id = (uint32_t)tree->nodes.count;
    if ((id >> (tree->bucket_bits - 1) && !make_buckets(tree, tree->bucket_bits + 1)) ||
        !ARRAY_PUSH(tree->nodes, node))
        return 0;
    enter(tree, id);
    return id;
}
