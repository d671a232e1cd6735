#include "tracers/binary/values/dataflow.h"

#include <stdlib.h>

void set_inputs(struct dataflow *flow, uint32_t node, const struct input *inputs, size_t count)
{
    flow->is_too_large |= flow->inputs.count + count > (size_t)4 * MOST_NODES;
    if (has_failed(flow))
        return;
    if (!ARRAY_RESERVE(flow->inputs, flow->inputs.count + count + 1)) {
        flow->is_out_of_memory = true;
        return;
    }
    node_at(flow, node)->first_input = (uint32_t)flow->inputs.count;
    node_at(flow, node)->input_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        flow->inputs.items[flow->inputs.count++] = inputs[i];
}

uint32_t add_node(struct dataflow *flow, struct node node, const struct input *inputs, size_t count)
{
    flow->is_too_large |= flow->nodes.count == MOST_NODES;
    if (has_failed(flow))
        return 0;
    if (!ARRAY_PUSH(flow->nodes, node)) {
        flow->is_out_of_memory = true;
        return 0;
    }
    set_inputs(flow, (uint32_t)flow->nodes.count - 1, inputs, count);
    return has_failed(flow) ? 0 : (uint32_t)flow->nodes.count - 1;
}

uint32_t original_of(const struct dataflow *flow, uint32_t node)
{
    while (node_at(flow, node)->kind == NODE_COPY || node_at(flow, node)->kind == NODE_MERGE)
        node = input_of(flow, node_at(flow, node), 0);
    return node;
}

struct extension extension_of(const struct dataflow *flow, uint32_t n, uint8_t size)
{
    struct extension found = {size};
    for (;; n = input_of(flow, node_at(flow, n), 0)) {
        const struct node *node = node_at(flow, n);
        bool is_signed = node->kind == NODE_COPY && node->arithmetic == SIGNED;
        if (node->size < found.size) {
            /* Zeros above a sign are no single extension. */
            if (node->kind == NODE_MERGE || (is_signed && !found.is_signed && found.size < size))
                return found;
            found = (struct extension){node->size, is_signed};
        }
        if (node->kind != NODE_COPY && node->kind != NODE_MERGE)
            return found;
    }
}

void *flow_allocate(struct dataflow *flow, size_t count, size_t size)
{
    void *items = calloc(count + 1, size);
    flow->is_out_of_memory |= !items;
    return items;
}

void list_users(struct dataflow *flow)
{
    free(flow->user_starts);
    free(flow->users);
    uint32_t count = (uint32_t)flow->nodes.count;
    uint32_t *starts = flow->user_starts = flow_allocate(flow, count + 2, sizeof *starts);
    flow->users = flow_allocate(flow, flow->inputs.count, sizeof *flow->users);
    if (!starts || !flow->users)
        return;
    for (uint32_t n = 0; n < count; n++) {
        const struct input *inputs = inputs_of(flow, node_at(flow, n));
        for (uint32_t i = 0; i < node_at(flow, n)->input_count; i++)
            starts[inputs[i].node + 2] += inputs[i].width > 0;
    }
    for (uint32_t n = 0; n < count; n++)
        starts[n + 2] += starts[n + 1];
    for (uint32_t n = 0; n < count; n++) {
        const struct input *inputs = inputs_of(flow, node_at(flow, n));
        for (uint32_t i = 0; i < node_at(flow, n)->input_count; i++)
            if (inputs[i].width > 0)
                flow->users[starts[inputs[i].node + 1]++] = n;
    }
}

uint32_t line_of(const struct dataflow *flow, uint32_t instruction)
{
    return source_line(flow->source, flow->routine->instructions.items[instruction].address);
}

void free_dataflow(struct dataflow *flow)
{
    free_frame(&flow->frame);
    free(flow->nodes.items);
    free(flow->inputs.items);
    free(flow->block_starts);
    free(flow->instructions);
    free(flow->user_starts);
    free(flow->users);
}
