/* Finds what is invariant in a loop, and what moves by a fixed step. */
#include "tracers/binary/values/loop.h"

/* The constant or the place in the frame from which an address counts, or NULL. */
static const struct node *base_of(const struct dataflow *flow, uint32_t address)
{
    const struct node *node = node_at(flow, original_of(flow, address));
    while (is_operator(node, SD3_OP_ADD))
        node = node_at(flow, original_of(flow, input_of(flow, node, 0)));
    return node->kind == NODE_FRAME || node->kind == NODE_CONSTANT ? node : NULL;
}

static bool are_one_variable(const struct dataflow *flow, const struct node *a,
                             const struct node *b)
{
    if (!b || a->kind != b->kind)
        return false;
    const struct frame_variable *variable =
        a->kind == NODE_FRAME ? variable_around(&flow->frame, a->constant) : NULL;
    return a->constant == b->constant ||
           (variable && variable == variable_around(&flow->frame, b->constant));
}

/* A write to what a load reads shows as a dependence, unless the loop may have a copy of the
   variable for each iteration or thread. For that it must declare it or name it. */
static bool may_be_private(struct loop_reader *reader, const struct node *load)
{
    const struct dataflow *flow = reader->flow;
    const struct node *base = base_of(flow, input_of(flow, load, 0));
    if (!base)
        return false;
    if (base->kind == NODE_FRAME &&
        is_declared_in_body(reader, variable_around(&flow->frame, base->constant)))
        return true;
    if (!flow->is_literal)
        return false;
    reader->steps += reader->nodes.count;
    for (size_t i = 0; i < reader->nodes.count && reader->steps < MOST_STEPS; i++) {
        const struct node *node = node_at(flow, reader->nodes.items[i]);
        if (node->kind == NODE_STORE &&
            are_one_variable(flow, base, base_of(flow, input_of(flow, node, 0))))
            return true;
    }
    return false;
}

static bool is_invariant(struct loop_reader *reader, const struct node *node)
{
    if (node->kind < NODE_LOAD || node->kind >= NODE_STORE)
        return false;
    const struct input *inputs = inputs_of(reader->flow, node);
    for (uint32_t i = 0; i < node->input_count; i++)
        if (inputs[i].width && variation_of(reader, inputs[i].node) != INVARIANT)
            return false;
    return node->kind != NODE_LOAD || !may_be_private(reader, node);
}

static struct advance advance_of(const struct loop_reader *reader, uint32_t node)
{
    return holds_node(reader, node) ? reader->facts[node].advance : (struct advance){NO_INDEX};
}

static void add_term(const struct dataflow *flow, struct advance *advance, const struct node *sum,
                     uint32_t term)
{
    bool is_subtracted = sum->kind == NODE_SUBTRACT;
    const struct node *node = node_at(flow, term);
    uint64_t print = is_subtracted ? -node->print : node->print;
    advance->print += print;
    advance->is_floating |= sum->arithmetic == FLOATING;
    while (node->kind == NODE_COPY && node->size >= sum->size)
        node = node_at(flow, input_of(flow, node, 0));
    if (node->kind == NODE_CONSTANT) {
        advance->constant += print;
    } else {
        advance->term = advance->term == NO_INDEX ? term : SEVERAL_TERMS;
        advance->is_subtracted = is_subtracted;
    }
}

/* Joins the ways by which a sum is reached. False if they differ. */
static bool join(struct advance *advance, struct advance other)
{
    if (other.phi != advance->phi || other.print != advance->print)
        return false;
    if (other.constant != advance->constant)
        advance->term = SEVERAL_TERMS;
    if (other.narrowest < advance->narrowest)
        advance->narrowest = other.narrowest;
    advance->is_floating |= other.is_floating;
    return true;
}

static struct advance find_advance(const struct loop_reader *reader, uint32_t n)
{
    const struct dataflow *flow = reader->flow;
    const struct node *node = node_at(flow, n);
    const struct advance none = {NO_INDEX};
    if (is_header_phi(reader, node))
        return (struct advance){n, NO_INDEX, .narrowest = WHOLE};
    if (node->input_count == 0 || input_of(flow, node, 0) >= n)
        return none;
    struct advance advance = advance_of(reader, input_of(flow, node, 0));
    if (node->kind == NODE_PHI || node->kind == NODE_SELECT) {
        for (uint32_t i = 1; i < (node->kind == NODE_PHI ? node->input_count : 2); i++)
            if (input_of(flow, node, i) >= n ||
                !join(&advance, advance_of(reader, input_of(flow, node, i))))
                return none;
    } else if (is_operator(node, SD3_OP_ADD) || node->kind == NODE_SUBTRACT) {
        uint32_t term = input_of(flow, node, 1);
        if (advance.phi == NO_INDEX && node->kind != NODE_SUBTRACT) {
            advance = advance_of(reader, term);
            term = input_of(flow, node, 0);
        }
        if (variation_of(reader, term) != INVARIANT)
            return none;
        add_term(flow, &advance, node, term);
    } else if (!is_copy(node) && node->kind != NODE_CONVERT) {
        return none;
    }
    if (node->size < advance.narrowest)
        advance.narrowest = node->size;
    return advance;
}

bool find_step(const struct loop_reader *reader, uint32_t phi, struct advance *step)
{
    const struct node *node = node_at(reader->flow, phi);
    bool is_first = true;
    *step = (struct advance){NO_INDEX};
    for (uint32_t i = 0; i < node->input_count && node->demand; i++) {
        if (!is_back_edge(reader, i))
            continue;
        struct advance next = advance_of(reader, input_of(reader->flow, node, i));
        if (is_first)
            *step = next;
        if (!join(step, next))
            return false;
        is_first = false;
    }
    return step->phi == phi && step->narrowest >= size_to_keep(reader, node);
}

static bool is_linear(const struct loop_reader *reader, uint32_t n)
{
    const struct node *node = node_at(reader->flow, n);
    struct advance step;
    if (is_header_phi(reader, node))
        return find_step(reader, n, &step) && step.print != 0;
    unsigned moving = 0;
    const struct input *inputs = inputs_of(reader->flow, node);
    if (node->kind == NODE_PHI || node->kind == NODE_SELECT) {
        uint32_t phi = reader->facts[n].advance.phi;
        return phi != NO_INDEX && reader->facts[phi].variation == LINEAR;
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        enum variation variation =
            inputs[i].width ? variation_of(reader, inputs[i].node) : INVARIANT;
        if (variation == VARYING)
            return false;
        moving += variation == LINEAR;
    }
    return is_copy(node) || is_operator(node, SD3_OP_ADD) || node->kind == NODE_SUBTRACT ||
           node->kind == NODE_CONVERT || node->kind == NODE_COMPARE ||
           node->kind == NODE_CONDITION || (is_operator(node, SD3_OP_MULTIPLY) && moving == 1);
}

void find_inductions(struct loop_reader *reader)
{
    for (size_t i = 0; i < reader->nodes.count; i++) {
        uint32_t n = reader->nodes.items[i];
        bool is_fixed = is_invariant(reader, node_at(reader->flow, n));
        reader->facts[n].variation = is_fixed ? INVARIANT : VARYING;
        reader->facts[n].advance = find_advance(reader, n);
    }
    /* A location that is only given its own value back is invariant too. */
    for (size_t i = 0; i < reader->nodes.count; i++) {
        uint32_t n = reader->nodes.items[i];
        const struct node *node = node_at(reader->flow, n);
        struct advance step;
        if (reader->facts[n].variation == INVARIANT)
            continue;
        if (is_header_phi(reader, node)
                ? find_step(reader, n, &step) && step.print == 0 && !step.is_floating
                : node->kind != NODE_LOAD && is_invariant(reader, node))
            reader->facts[n].variation = INVARIANT;
        else if (is_linear(reader, n))
            reader->facts[n].variation = LINEAR;
    }
}
