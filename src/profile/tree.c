/* tree.c - a tally's tree of loops becomes the profile's, in an order that the ids decide. */
#include "profile/profile.h"

#include <stdlib.h>

/* A node, with its number in the tally. */
struct entry {
    struct tree_node node;
    uint32_t id;
};

static int by_parent_and_loop(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = compare_u64(a->node.parent, b->node.parent);
    return order ? order : compare_u64(a->node.loop, b->node.loop);
}

static void add_open(const struct thread_tally *thread, struct entry *entries)
{
    for (size_t level = 0; level < thread->stack.count; level++)
        tally_add_to_node(thread, level, 1, &entries[thread->stack.items[level].node].node);
}

/* `entries` is sorted. `ids` receives the tally's number of each node. */
static void lay_out(const struct entry *entries, size_t count, uint32_t *starts, uint32_t *ids,
                    sd3_loop_node *nodes)
{
    for (uint32_t i = (uint32_t)count; i-- > 0;)
        starts[entries[i].node.parent] = i;
    uint32_t end = 1;
    for (uint32_t place = 0; place < end; place++) {
        sd3_loop_node *parent = &nodes[place];
        parent->first_child = end;
        uint64_t work = parent->work;
        for (size_t i = starts[ids[place]]; i < count && entries[i].node.parent == ids[place];
             i++) {
            const struct tree_node *node = &entries[i].node;
            ids[end] = entries[i].id;
            /* The parent's work may have stopped at the greatest number. */
            nodes[end] = (sd3_loop_node){node->loop,
                                         place,
                                         .recursive = node->is_recursive,
                                         .invocations = node->invocations,
                                         .iterations = node->iterations,
                                         .work = node->is_recursive ? 0 : min_u64(node->work, work),
                                         .accesses = node->is_recursive ? 0 : node->accesses};
            work -= nodes[end++].work;
        }
        parent->child_count = end - parent->first_child;
    }
}

bool sd3i_profile_add_tree(const struct draft *draft)
{
    const struct tally *tally = draft->tally;
    sd3_profile *profile = draft->profile;
    size_t count = max_u64(tally->tree.nodes.count, FIRST_LOOP_NODE);
    sd3_loop_tree *tree = sd3_profile_allocate(profile, 1, sizeof *tree);
    sd3_loop_node *nodes = sd3_profile_allocate(profile, count, sizeof *nodes);
    struct entry *entries = calloc(count, sizeof *entries);
    uint32_t *scratch = calloc(2 * count, sizeof *scratch);
    bool made = tree && nodes && entries && scratch && !tally->tree_is_lost;
    if (made) {
        for (uint32_t id = 0; id < tally->tree.nodes.count; id++)
            entries[id] = (struct entry){tally->tree.nodes.items[id], id};
        add_open(&tally->thread, entries);
        for (size_t id = 0; id < tally->threads.capacity; id++)
            add_open(&tally->threads.items[id], entries);

        size_t loops = count - FIRST_LOOP_NODE;
        qsort(entries + FIRST_LOOP_NODE, loops, sizeof *entries, by_parent_and_loop);
        nodes[0] =
            (sd3_loop_node){SD3_NO_LOOP, .work = profile->work, .accesses = profile->accesses};
        lay_out(entries + FIRST_LOOP_NODE, loops, scratch, scratch + count, nodes);
        *tree = (sd3_loop_tree){nodes, loops + 1, entries[CUT_NODE].node.invocations > 0};
        profile->tree = tree;
    }
    free(entries);
    free(scratch);
    return made;
}
