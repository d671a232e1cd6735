/* Finds how many low bytes of each node are needed. */
#include "tracers/binary/values/dataflow.h"

#include <stdlib.h>

struct search {
    struct dataflow *flow;
    bool is_guessing;
    index_list pending;
};

static void defer(struct search *search, uint32_t node)
{
    search->flow->is_out_of_memory |= !ARRAY_PUSH(search->pending, node);
}

/* An argument is set on every path to its call, so a phi is spent once any input is. */
static void spread_spending(struct search *search)
{
    struct dataflow *flow = search->flow;
    for (uint32_t n = 0; n < flow->nodes.count; n++)
        if (node_at(flow, n)->spent_after != NEVER_SPENT)
            defer(search, n);
    while (search->pending.count > 0) {
        uint32_t n = search->pending.items[--search->pending.count];
        FOR_EACH_USER(user, flow, n)
        {
            struct node *phi = node_at(flow, *user);
            bool is_join =
                phi->kind == NODE_PHI || (phi->kind == NODE_SELECT && phi->location != NO_INDEX);
            if (is_join && phi->location < REGISTER_COUNT &&
                phi->spent_after > node_at(flow, n)->spent_after) {
                phi->spent_after = node_at(flow, n)->spent_after;
                defer(search, *user);
            }
        }
    }
}

static bool is_spent(const struct dataflow *flow, uint32_t node, int64_t line)
{
    uint32_t spent_after = node_at(flow, node)->spent_after;
    return spent_after == 0 || spent_after < line;
}

/* The bytes that a live node needs of one input. */
static uint8_t need(const struct dataflow *flow, const struct node *node, uint32_t which)
{
    const struct input *inputs = inputs_of(flow, node);
    unsigned bytes =
        node->lane ? (node->demand + node->lane - 1u) / node->lane * node->lane : WHOLE;
    if (node->kind == NODE_MERGE && which == 1 &&
        (node->demand <= node->size || (!node->is_sure && is_spent(flow, inputs[1].node, 0))))
        return 0;
    if (node->kind == NODE_ARGUMENTS || node->kind == NODE_GUESS)
        for (uint32_t i = 0; i <= which; i++)
            if (is_spent(flow, inputs[i].node, node->constant))
                return 0;
    if (is_operator(node, SD3_OP_BIT_AND) && !node->is_vector) {
        const struct node *mask = node_at(flow, inputs[1].node);
        if (mask->kind == NODE_CONSTANT && (uint64_t)mask->constant <= UINT8_MAX)
            bytes = 1;
    }
    return (uint8_t)(bytes < inputs[which].width ? bytes : inputs[which].width);
}

static void demand(struct search *search, uint32_t n, uint8_t bytes)
{
    struct node *node = node_at(search->flow, n);
    if (bytes <= node->demand)
        return;
    node->demand = bytes;
    node->is_sure |= !search->is_guessing;
    defer(search, n);
}

static bool is_root(const struct search *search, const struct node *node)
{
    if (node->kind >= NODE_STORE)
        return (node->kind == NODE_GUESS) == search->is_guessing;
    /* A variable needs its clause even if nothing reads it. */
    const struct silent_slot *slot = slot_of(search->flow, node->location);
    return search->flow->is_literal && node->kind == NODE_COPY && slot && slot->variable;
}

static void spread_demand(struct search *search)
{
    struct dataflow *flow = search->flow;
    for (uint32_t n = 0; n < flow->nodes.count; n++)
        if (is_root(search, node_at(flow, n)))
            demand(search, n, node_at(flow, n)->size ? node_at(flow, n)->size : 1);
    while (search->pending.count > 0) {
        const struct node *node = node_at(flow, search->pending.items[--search->pending.count]);
        for (uint32_t i = 0; i < node->input_count; i++)
            demand(search, input_of(flow, node, i), need(flow, node, i));
    }
}

void find_liveness(struct dataflow *flow)
{
    struct search search = {flow};
    list_users(flow);
    if (has_failed(flow))
        return;
    spread_spending(&search);
    spread_demand(&search);
    search.is_guessing = true;
    spread_demand(&search);
    free(search.pending.items);
    for (uint32_t n = 0; n < flow->nodes.count; n++) {
        const struct node *node = node_at(flow, n);
        for (uint32_t i = 0; i < node->input_count; i++)
            inputs_of(flow, node)[i].width = node->demand ? need(flow, node, i) : 0;
    }
    list_users(flow);
}
