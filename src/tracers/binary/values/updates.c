/* Finds each `x op= e` in memory whose old and new values have no other use. */
#include "tracers/binary/values/reduction.h"

enum {
    LONGEST_UPDATE = 64
};

/* NO_INDEX unless there is just one. */
static uint32_t sole_user(const struct dataflow *flow, uint32_t node)
{
    uint32_t sole = NO_INDEX;
    FOR_EACH_USER(user, flow, node)
    {
        if (sole != NO_INDEX)
            return NO_INDEX;
        sole = *user;
    }
    return sole;
}

static void follow_load(struct dataflow *flow, uint32_t total)
{
    const struct node *load = node_at(flow, total);
    struct reduction reduction = {load->size};
    for (unsigned length = 0; length < LONGEST_UPDATE; length++) {
        uint32_t user = sole_user(flow, total);
        if (user == NO_INDEX)
            return;
        const struct node *node = node_at(flow, user);
        uint32_t input = input_of(flow, node, 0) != total;
        if (node->kind == NODE_STORE) {
            bool is_back = input == 1 && node->size == load->size && node->block == load->block &&
                           node->constant == load->constant &&
                           node_at(flow, input_of(flow, node, 0))->print ==
                               node_at(flow, input_of(flow, load, 0))->print;
            /* The bits of a floating number are changed in vector registers. */
            if (is_back && reduction.step && is_reduction(&reduction) &&
                !(reduction.step->is_vector && reduction.step->size > load->size))
                flow->instructions[load->instruction].update =
                    flow->instructions[node->instruction].update = (uint8_t)reduction.op;
            return;
        }
        if (!add_step(&reduction, node, input))
            return;
        total = user;
    }
}

void find_updates(struct dataflow *flow)
{
    for (uint32_t n = 0; n < flow->nodes.count; n++)
        if (node_at(flow, n)->kind == NODE_LOAD)
            follow_load(flow, n);
}
