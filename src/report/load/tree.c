/* tree.c - loading the tree of loops, or making one for a profile that has none. */
#include "report/load/parts.h"

#include "base/compiler.h"

#include <sd3/ranking.h>

#include <stdlib.h>

/* The JSON leaves the root out, so an item's node is the one after its index. */
static void load_node(const struct field *item, void *context)
{
    sd3_loop_node *nodes = context, *node = &nodes[item->index + 1];
    node->loop = sd3i_need_index(item, "loop", profile_of(item)->loop_count);
    node->parent = sd3i_read_ref(item, "parent", item->index);
    node->recursive = sd3i_read_boolean(item, "recursive");
    node->invocations = sd3i_read_u64(item, "invocations");
    node->iterations = sd3i_read_u64(item, "iterations");
    node->work = sd3i_read_u64(item, "work");
    node->accesses = sd3i_read_u64(item, "accesses");
    sd3i_demand(item, "parent", !nodes[node->parent].recursive, "is recursive, so has no children");
    sd3i_demand(item, ITSELF,
                !item->index || node[-1].parent < node->parent ||
                    (node[-1].parent == node->parent && node[-1].loop < node->loop),
                "is out of order: nodes go by parent, then loop");
}

/* Children follow each other. They get no more work than their parent has. */
static void link_children(sd3_loop_node *nodes, size_t count)
{
    uint32_t next = 1;
    for (uint32_t place = 0; place < count; place++) {
        uint64_t work = nodes[place].work;
        for (nodes[place].first_child = next; next < count && nodes[next].parent == place; next++) {
            nodes[next].work = min_u64(nodes[next].work, work);
            work -= nodes[next].work;
        }
        nodes[place].child_count = next - nodes[place].first_child;
    }
}

static int by_parent_and_weight(const void *first, const void *second)
{
    const sd3_loop_node *a = first, *b = second;
    int order = compare_u64(a->parent, b->parent);
    order = order ? order : compare_u64(b->work, a->work);
    order = order ? order : compare_u64(b->accesses, a->accesses);
    return order ? order : compare_u64(a->loop, b->loop);
}

static int by_loop(const void *first, const void *second)
{
    return compare_u64(((const sd3_loop_node *)first)->loop, ((const sd3_loop_node *)second)->loop);
}

/*
 * An older profile tells only whose text holds a loop, not whose calls lead to it. A loop that does
 * not fit beside its heavier siblings must have run inside one of them, and is left out.
 *
 * `listed` has each loop under its SD3_REF parent, in order; `starts` finds a parent's first.
 */
static void nest_by_text(const sd3_loop_node *listed, size_t count, const uint32_t *starts,
                         sd3_loop_node *nodes, sd3_loop_tree *tree)
{
    uint32_t end = 1;
    for (uint32_t place = 0; place < end; place++) {
        sd3_loop_node room = nodes[place];
        uint32_t first = end;
        sd3_ref parent = SD3_REF(room.loop);
        for (size_t i = starts[parent]; i < count && listed[i].parent == parent; i++) {
            if (listed[i].work > room.work || listed[i].accesses > room.accesses)
                continue;
            room.work -= listed[i].work;
            room.accesses -= listed[i].accesses;
            nodes[end] = listed[i];
            nodes[end++].parent = place;
        }
        qsort(nodes + first, end - first, sizeof *nodes, by_loop);
    }
    tree->node_count = end;
    tree->cut = end <= count;
}

static void infer_tree(const struct field *root, sd3_loop_node *nodes, sd3_loop_tree *tree)
{
    const sd3_profile *profile = profile_of(root);
    const size_t count = profile->loop_count;
    sd3_loop_node *listed = calloc(count + 1, sizeof *listed);
    uint32_t *starts = calloc(count + 1, sizeof *starts);
    if (sd3i_load_got(root, listed) && sd3i_load_got(root, starts)) {
        for (const sd3_loop *loop = profile->loops; loop < profile->loops + count; loop++)
            listed[loop->id] = (sd3_loop_node){loop->id,
                                               loop->info.parent,
                                               .invocations = loop->invocations,
                                               .iterations = loop->iterations,
                                               .work = loop->work,
                                               .accesses = loop->accesses};
        qsort(listed, count, sizeof *listed, by_parent_and_weight);
        for (uint32_t i = (uint32_t)count; i-- > 0;)
            starts[listed[i].parent] = i;
        nest_by_text(listed, count, starts, nodes, tree);
    }
    free(listed);
    free(starts);
}

void sd3i_load_tree(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    bool is_saved = sd3i_has_field(root, "tree");
    size_t count = 1 + (is_saved ? sd3i_count_items(root, "tree", SIZE_MAX) : profile->loop_count);
    sd3_loop_tree *tree = sd3i_load_allocate(root, 1, sizeof *tree);
    sd3_loop_node *nodes = sd3i_load_allocate(root, count, sizeof *nodes);
    if (!tree || !nodes)
        return;
    nodes[0] = (sd3_loop_node){SD3_NO_LOOP, .work = profile->work, .accesses = profile->accesses};
    *tree = (sd3_loop_tree){nodes, count, sd3i_read_boolean(root, "tree_cut")};
    if (is_saved)
        sd3i_visit_items(root, "tree", load_node, nodes);
    else
        infer_tree(root, nodes, tree);
    if (!failed(root))
        link_children(nodes, tree->node_count);
    profile->tree = tree;
}
