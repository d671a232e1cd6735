#include "report/export/nesting.h"

#include "base/compiler.h"

#include <stdlib.h>

struct nesting_node {
    uint32_t next; /* Of the same loop, or 0. */
    uint32_t depth;
    const sd3_loop *around;
    const sd3_loop *within;
};

bool sd3i_start_nesting(const sd3_profile *profile, struct nesting *nesting)
{
    const sd3_loop_tree *tree = profile->tree;
    *nesting = (struct nesting){profile, calloc(profile->loop_count + 1, sizeof(uint32_t)),
                                calloc(tree->node_count, sizeof(struct nesting_node)),
                                calloc(tree->node_count, sizeof(uint32_t))};
    if (!nesting->first_nodes || !nesting->nodes || !nesting->pending)
        return false;
    for (uint32_t i = 1; i < tree->node_count; i++) {
        uint32_t *first =
            &nesting->first_nodes[sd3_find_loop(profile, tree->nodes[i].loop) - profile->loops];
        nesting->nodes[i].next = *first;
        nesting->nodes[i].depth = nesting->nodes[tree->nodes[i].parent].depth + 1;
        *first = i;
    }
    return true;
}

void sd3i_destroy_nesting(struct nesting *nesting)
{
    free(nesting->first_nodes);
    free(nesting->nodes);
    free(nesting->pending);
}

static void claim_below(struct nesting *nesting, uint32_t top, const sd3_loop *loop)
{
    size_t count = 0;
    nesting->pending[count++] = top;
    while (count) {
        const sd3_loop_node *node = &nesting->profile->tree->nodes[nesting->pending[--count]];
        for (uint32_t i = node->first_child; i < node->first_child + node->child_count; i++) {
            if (!nesting->nodes[i].around) {
                nesting->nodes[i].around = loop;
                nesting->pending[count++] = i;
            }
        }
    }
}

void sd3i_claim_loop(struct nesting *nesting, const sd3_loop *loop)
{
    const sd3_loop_node *tree = nesting->profile->tree->nodes;
    struct nesting_node *nodes = nesting->nodes;
    for (uint32_t i = nesting->first_nodes[loop - nesting->profile->loops]; i; i = nodes[i].next) {
        claim_below(nesting, i, loop);
        for (uint32_t up = tree[i].parent; up && !nodes[up].within; up = tree[up].parent)
            nodes[up].within = loop;
    }
}

struct neighbours sd3i_find_neighbours(const struct nesting *nesting, const sd3_loop *loop)
{
    const sd3_loop_tree *tree = nesting->profile->tree;
    const struct nesting_node *nodes = nesting->nodes;
    struct neighbours found = {.depth = UINT32_MAX};
    uint64_t invocations = 0;
    for (uint32_t i = nesting->first_nodes[loop - nesting->profile->loops]; i; i = nodes[i].next) {
        found.around = nodes[i].around ? nodes[i].around : found.around;
        found.within = nodes[i].within ? nodes[i].within : found.within;
        found.is_ever_free |= !nodes[i].around;
        found.depth = (uint32_t)min_u64(found.depth, nodes[i].depth);
        invocations = saturating_sum(invocations, tree->nodes[i].invocations);
    }
    found.is_whole = !tree->cut || invocations >= loop->invocations;
    return found;
}
