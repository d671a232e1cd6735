/* Builds a routine's flow, block by block. */
#include "tracers/binary/values/conventions.h"
#include "tracers/binary/values/lifter.h"

#include <stdlib.h>

struct builder {
    struct lifter lifter;
    uint32_t *states; /* What each block leaves in each location, and then what the entry has. */
    struct input *inputs; /* With room for any phi's. */
    size_t input_count;
};

static uint32_t *state_after(const struct builder *builder, size_t block)
{
    return &builder->states[block * builder->lifter.flow->location_count];
}

static bool starts_cycle(const struct routine *routine, uint32_t block)
{
    const index_list *predecessors = &routine->blocks.items[block].predecessors;
    for (size_t i = 0; i < predecessors->count; i++)
        if (predecessors->items[i] >= block)
            return true;
    return false;
}

/* Collects what reaches a block in one location. True if that is a single node. */
static bool gather(struct builder *builder, uint32_t block, uint32_t location)
{
    const struct routine *routine = builder->lifter.flow->routine;
    const index_list *predecessors = &routine->blocks.items[block].predecessors;
    bool is_single = true;
    builder->input_count = predecessors->count + (block == 0 || predecessors->count == 0);
    for (size_t i = 0; i < builder->input_count; i++) {
        size_t from = i < predecessors->count ? predecessors->items[i] : routine->blocks.count;
        builder->inputs[i] = (struct input){state_after(builder, from)[location], WHOLE};
        is_single &= builder->inputs[i].node == builder->inputs[0].node;
    }
    return is_single;
}

static uint8_t size_of_location(const struct dataflow *flow, uint32_t location)
{
    const struct silent_slot *slot = slot_of(flow, location);
    return slot ? (uint8_t)slot->range.size : location < XMM0 ? 8 : WHOLE;
}

/* The outermost loop that a block is the header of, or NO_INDEX. */
static uint32_t outermost_headed(const struct routine *routine, uint32_t block)
{
    uint32_t outermost = NO_INDEX;
    for (uint32_t loop = routine->blocks.items[block].loop;
         loop != NO_INDEX && routine->loops.items[loop].header == block;
         loop = routine->loops.items[loop].parent)
        outermost = loop;
    return outermost;
}

static void add_phis(struct builder *builder, uint32_t block, uint32_t loop)
{
    struct lifter *lifter = &builder->lifter;
    struct dataflow *flow = lifter->flow;
    bool is_cyclic = starts_cycle(flow->routine, block);
    for (uint32_t location = 0; location < flow->location_count; location++) {
        if (!is_cyclic && gather(builder, block, location)) {
            lifter->held[location] = builder->inputs[0].node;
            continue;
        }
        struct node phi = {NODE_PHI, size_of_location(flow, location), 1, .constant = loop};
        uint32_t node = emit(lifter, phi, builder->inputs, is_cyclic ? 0 : builder->input_count);
        node_at(flow, node)->location = location;
        /* Literal code carries nothing round a loop in a register that calls may change. */
        if (is_cyclic && flow->is_literal && location < REGISTER_COUNT &&
            CALLERS_REGISTERS >> location & 1)
            node_at(flow, node)->spent_after = 0;
        lifter->held[location] = node;
    }
}

/* Loops that share a header each have their own phis, outermost first. */
static void enter_block(struct builder *builder, uint32_t block)
{
    const struct routine *routine = builder->lifter.flow->routine;
    uint32_t loop = outermost_headed(routine, block);
    add_phis(builder, block, loop);
    while (loop != NO_INDEX && loop != routine->blocks.items[block].loop) {
        loop = loop_towards(routine, loop, block);
        add_phis(builder, block, loop);
    }
}

/* An inner loop's phi starts from the outer one's, which that loop's back edges leave alone. */
static void share_header(struct builder *builder, uint32_t phi)
{
    const struct dataflow *flow = builder->lifter.flow;
    const struct routine *routine = flow->routine;
    uint32_t block = node_at(flow, phi)->block, loop = (uint32_t)node_at(flow, phi)->constant;
    const index_list *from = &routine->blocks.items[block].predecessors;
    uint32_t inner = loop_towards(routine, loop, block);
    bool is_outermost = loop == outermost_headed(routine, block);
    for (size_t i = 0; i < builder->input_count; i++) {
        bool is_edge = i < from->count;
        if (is_edge && inner != NO_INDEX && loop_holds(routine, inner, from->items[i]))
            builder->inputs[i].node = phi;
        else if (!is_outermost && !(is_edge && loop_holds(routine, loop, from->items[i])))
            builder->inputs[i].node = phi - flow->location_count;
    }
}

static void lift_blocks(struct builder *builder)
{
    struct lifter *lifter = &builder->lifter;
    struct dataflow *flow = lifter->flow;
    const struct routine *routine = flow->routine;
    for (uint32_t b = 0; b < routine->blocks.count && !has_failed(flow); b++) {
        const struct block *block = &routine->blocks.items[b];
        flow->block_starts[b] = (uint32_t)flow->nodes.count;
        lifter->block = b;
        lifter->instruction = block->first;
        lifter->held = state_after(builder, b);
        enter_block(builder, b);
        lift_block_start(lifter);
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            lifter->instruction = i;
            if (decode(routine->image, routine->instructions.items[i].address, &lifter->decoded))
                lift_instruction(lifter);
        }
        lift_block_end(lifter);
    }
    flow->block_starts[routine->blocks.count] = (uint32_t)flow->nodes.count;
}

static void close_cycles(struct builder *builder)
{
    struct dataflow *flow = builder->lifter.flow;
    for (uint32_t n = 0; n < flow->nodes.count && !has_failed(flow); n++) {
        const struct node *node = node_at(flow, n);
        if (node->kind != NODE_PHI || node->input_count > 0)
            continue;
        gather(builder, node->block, node->location);
        if (node->constant != NO_INDEX)
            share_header(builder, n);
        set_inputs(flow, n, builder->inputs, builder->input_count);
    }
}

static uint32_t resolve(uint32_t *replacements, uint32_t node)
{
    while (replacements[node] != node)
        node = replacements[node] = replacements[replacements[node]];
    return node;
}

/* The one other node that a phi has as its inputs, or itself. */
static uint32_t sole_input(const struct dataflow *flow, uint32_t *replacements, uint32_t phi)
{
    uint32_t sole = phi;
    for (uint32_t i = 0; i < node_at(flow, phi)->input_count; i++) {
        uint32_t input = resolve(replacements, input_of(flow, node_at(flow, phi), i));
        if (input != phi && input != sole && sole != phi)
            return phi;
        sole = input == phi ? sole : input;
    }
    return sole;
}

/* Afterwards, a loop's header has a phi only for a location that the loop assigns. */
static void remove_idle_phis(struct dataflow *flow)
{
    uint32_t count = (uint32_t)flow->nodes.count;
    uint32_t *replacements = flow_allocate(flow, count, sizeof *replacements);
    if (!replacements)
        return;
    for (uint32_t n = 0; n < count; n++)
        replacements[n] = n;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t n = 0; n < count; n++)
            if (node_at(flow, n)->kind == NODE_PHI && replacements[n] == n) {
                replacements[n] = sole_input(flow, replacements, n);
                has_changed |= replacements[n] != n;
            }
    }
    for (size_t i = 0; i < flow->inputs.count; i++)
        flow->inputs.items[i].node = resolve(replacements, flow->inputs.items[i].node);
    for (uint32_t n = 0; n < count; n++) {
        struct node *node = node_at(flow, n);
        if (node->kind == NODE_LOAD || node->kind == NODE_STORE)
            node->constant = resolve(replacements, (uint32_t)node->constant);
        if (replacements[n] != n)
            *node = (struct node){NODE_CONSTANT, .location = NO_INDEX, .block = node->block};
    }
    free(replacements);
}

static size_t most_predecessors(const struct routine *routine)
{
    size_t most = 0;
    for (size_t b = 0; b < routine->blocks.count; b++)
        if (routine->blocks.items[b].predecessors.count > most)
            most = routine->blocks.items[b].predecessors.count;
    return most;
}

void build_dataflow(struct dataflow *flow, struct conventions *conventions, unsigned depth)
{
    const struct routine *routine = flow->routine;
    size_t blocks = routine->blocks.count;
    flow->is_literal = source_is_literal(flow->source, routine);
    flow->is_out_of_memory = !find_frame(&flow->frame, routine, flow->source);
    flow->instructions =
        flow_allocate(flow, routine->instructions.count, sizeof *flow->instructions);
    flow->block_starts = flow_allocate(flow, blocks, sizeof *flow->block_starts);
    flow->location_count = FIRST_SLOT + (uint32_t)flow->frame.slots.count;
    flow->is_too_large = blocks * flow->location_count > MOST_STATES;
    if (has_failed(flow))
        return;
    struct builder builder = {{flow, conventions, depth}};
    builder.states = flow_allocate(flow, (blocks + 1) * flow->location_count, sizeof(uint32_t));
    builder.inputs = flow_allocate(flow, most_predecessors(routine) + 1, sizeof *builder.inputs);
    for (uint32_t i = 0; i < flow->location_count && !has_failed(flow); i++) {
        struct node entry = {NODE_ENTRY, size_of_location(flow, i), .location = i,
                             .block = NO_INDEX, .spent_after = i == RAX ? 0 : NEVER_SPENT};
        state_after(&builder, blocks)[i] = add_node(flow, entry, NULL, 0);
    }
    lift_blocks(&builder);
    close_cycles(&builder);
    if (!has_failed(flow))
        remove_idle_phis(flow);
    free(builder.states);
    free(builder.inputs);
}
