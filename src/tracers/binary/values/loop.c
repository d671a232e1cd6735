#include "tracers/binary/values/loop.h"

#include <stdlib.h>

void add_found(struct loop_reader *reader, uint32_t node)
{
    reader->steps++;
    if (is_found(reader, node))
        return;
    reader->facts[node].mark = reader->searches;
    reader->flow->is_out_of_memory |= !ARRAY_PUSH(reader->found, node);
}

void start_search(struct loop_reader *reader, uint32_t node)
{
    reader->searches++;
    reader->found.count = 0;
    add_found(reader, node);
}

bool is_declared_in_body(const struct loop_reader *reader, const struct frame_variable *variable)
{
    return variable && variable->loop != NO_INDEX &&
           holds_block(reader, reader->flow->routine->loops.items[variable->loop].header);
}

/* Optimized code uses a register whole where it knows that the upper half is zero. */
uint8_t size_to_keep(const struct loop_reader *reader, const struct node *phi)
{
    if (reader->flow->is_literal && phi->location >= FIRST_SLOT)
        return phi->size;
    return phi->demand < 4 ? phi->demand : 4;
}

void declare_unknown(struct dataflow *flow, struct loop_values *values, const char *name)
{
    flow->is_out_of_memory |= !ARRAY_PUSH(values->variables, (sd3_variable_info){name});
}

static void read_loop(struct loop_reader *reader, text_list *texts)
{
    struct dataflow *flow = reader->flow;
    const index_list *blocks = &reader->shape->blocks;
    reader->nodes.count = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        uint32_t block = blocks->items[i];
        reader->members[block] = reader->loop + 1;
        for (uint32_t n = flow->block_starts[block]; n < flow->block_starts[block + 1]; n++) {
            reader->steps++;
            reader->facts[n] = (struct fact){VARYING, {NO_INDEX}};
            if (node_at(flow, n)->demand && holds_node(reader, n))
                flow->is_out_of_memory |= !ARRAY_PUSH(reader->nodes, n);
        }
    }
    find_inductions(reader);
    find_exits(reader);
    declare_variables(reader, texts);
}

/* Nothing is known of it, so not even that it was left early. */
static void give_up(struct dataflow *flow, const struct machine_loop *shape,
                    struct loop_values *values)
{
    values->tested_in = NO_INDEX;
    values->variables.count = values->counted_exits.count = 0;
    for (size_t i = 0; i < shape->blocks.count; i++)
        flow->is_out_of_memory |= !ARRAY_PUSH(values->counted_exits, shape->blocks.items[i]);
    if (!shape->irreducible)
        declare_unknown(flow, values, "(too large to read)");
}

void read_loops(struct dataflow *flow, struct values *values, text_list *texts)
{
    const struct routine *routine = flow->routine;
    if (routine->loops.count == 0)
        return;
    struct loop_reader reader = {flow};
    reader.facts = flow_allocate(flow, flow->nodes.count, sizeof *reader.facts);
    reader.members = flow_allocate(flow, routine->blocks.count, sizeof *reader.members);
    reader.is_tested = flow_allocate(flow, routine->blocks.count, sizeof *reader.is_tested);
    uint8_t *x87_depths = find_x87_depths(flow);
    for (; reader.loop < routine->loops.count && !flow->is_out_of_memory; reader.loop++) {
        reader.shape = &routine->loops.items[reader.loop];
        reader.values = &values->loops[reader.loop];
        reader.values->tested_in = NO_INDEX;
        bool is_readable = !flow->is_too_large && !reader.shape->irreducible;
        if (is_readable && reader.steps < MOST_STEPS)
            read_loop(&reader, texts);
        if (!is_readable || reader.steps >= MOST_STEPS)
            give_up(flow, reader.shape, reader.values);
        if (x87_depths[reader.shape->header])
            declare_unknown(flow, reader.values, "(the x87 stack)");
    }
    free(x87_depths);
    free(reader.facts);
    free(reader.members);
    free(reader.is_tested);
    free(reader.nodes.items);
    free(reader.found.items);
}
