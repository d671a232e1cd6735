/* Finds what a loop does with the value that a location brings into an iteration. */
#include "tracers/binary/values/loop.h"
#include "tracers/binary/values/reduction.h"

enum {
    DEEPEST_JOIN = 16 /* Only a line number depends on it. */
};

/* The search finds the value's web: the nodes that have it, or the total so far. */
struct web {
    struct loop_reader *reader;
    uint32_t phi;
    struct reduction reduction;
    const struct node *use; /* One that is no step of a reduction; a sure one, if there is any. */
    bool is_read;           /* By more than the joins that pass it on. */
};

static bool is_join(const struct node *node)
{
    return node->kind == NODE_PHI || node->kind == NODE_SELECT;
}

static void note_use(struct web *web, const struct node *node)
{
    if (!web->use || (!web->use->is_sure && node->is_sure))
        web->use = node;
}

static void follow(struct web *web, uint32_t from, uint32_t user)
{
    struct loop_reader *reader = web->reader;
    const struct dataflow *flow = reader->flow;
    const struct node *node = node_at(flow, user);
    if (user == web->phi || !holds_node(reader, user))
        return;
    bool is_passed = is_join(node) && !is_header_phi(reader, node) &&
                     (node->kind == NODE_PHI || input_of(flow, node, 2) != from);
    /* Optimized code moves a value about without the source's reading it. */
    web->is_read |= !is_passed && (flow->is_literal || !is_copy(node));
    bool is_upper_part = node->kind == NODE_MERGE && input_of(flow, node, 0) != from;
    if (is_passed || is_upper_part ||
        add_step(&web->reduction, node, input_of(flow, node, 0) != from))
        add_found(reader, user);
    else
        note_use(web, node);
}

/* Whether a node of the web has the total just once, whichever way it is reached. */
static bool keeps_total(const struct web *web, const struct node *node)
{
    const struct loop_reader *reader = web->reader;
    const struct input *inputs = inputs_of(reader->flow, node);
    uint32_t found = 0, count = node->kind == NODE_SELECT ? 2 : node->input_count;
    if (node->kind == NODE_MERGE)
        return is_found(reader, inputs[0].node);
    for (uint32_t i = 0; i < count; i++)
        found += is_found(reader, inputs[i].node) ||
                 (is_header_phi(reader, node) && !is_back_edge(reader, i));
    return found == (is_join(node) ? count : 1);
}

/* Whether what leaves the loop from a node is the whole total, rather than one on the way. */
static bool is_final(const struct web *web, uint32_t n)
{
    const struct loop_reader *reader = web->reader;
    const struct dataflow *flow = reader->flow;
    const index_list *exits = &reader->values->counted_exits;
    if (flow->is_literal)
        return node_at(flow, n)->location == node_at(flow, web->phi)->location;
    uint32_t original = original_of(flow, n);
    for (size_t i = 0; i < reader->found.count && exits->count > 0; i++) {
        const struct node *step = node_at(flow, reader->found.items[i]);
        if (reader->found.items[i] == web->phi || step->kind == NODE_COPY ||
            step->kind == NODE_MERGE || step->block > exits->items[exits->count - 1])
            continue;
        for (uint32_t k = 0; k < step->input_count; k++)
            if (original_of(flow, input_of(flow, step, k)) == original)
                return false;
    }
    return true;
}

static const struct node *user_outside(const struct loop_reader *reader, uint32_t node)
{
    const struct node *outside = NULL;
    FOR_EACH_USER(user, reader->flow, node)
    {
        if (!holds_node(reader, *user) && (!outside || !outside->is_sure))
            outside = node_at(reader->flow, *user);
    }
    return outside;
}

/* True if the web leads from the phi back to it, and nothing else gets in. */
static bool spin_web(struct web *web)
{
    struct loop_reader *reader = web->reader;
    const struct dataflow *flow = reader->flow;
    start_search(reader, web->phi);
    for (size_t i = 0; i < reader->found.count; i++) {
        FOR_EACH_USER(user, flow, reader->found.items[i])
        {
            follow(web, reader->found.items[i], *user);
        }
    }
    bool is_closed = true;
    for (size_t i = 0; i < reader->found.count && reader->steps < MOST_STEPS; i++) {
        uint32_t n = reader->found.items[i];
        const struct node *outside = user_outside(reader, n);
        is_closed &= keeps_total(web, node_at(flow, n));
        reader->steps += outside ? reader->found.count : 0;
        if (outside && web->reduction.op && !is_final(web, n))
            note_use(web, outside);
    }
    return is_closed;
}

/* Whether some iteration may leave the old value, given that the web only passes it on. */
static bool may_keep_value(const struct web *web)
{
    const struct node *phi = node_at(web->reader->flow, web->phi);
    for (uint32_t i = 0; i < phi->input_count; i++)
        if (is_back_edge(web->reader, i) &&
            is_found(web->reader, input_of(web->reader->flow, phi, i)))
            return true;
    return false;
}

/* Literal code reads a variable only through the nodes that have its location. */
static bool is_read_after(struct loop_reader *reader, uint32_t location)
{
    reader->steps += reader->nodes.count;
    for (size_t i = 0; i < reader->nodes.count; i++)
        if (node_at(reader->flow, reader->nodes.items[i])->location == location &&
            user_outside(reader, reader->nodes.items[i]))
            return true;
    return false;
}

/* The node that computes what the next iteration gets. */
static uint32_t last_assignment(const struct loop_reader *reader, uint32_t phi)
{
    const struct dataflow *flow = reader->flow;
    uint32_t latest = phi;
    for (unsigned depth = 0; is_join(node_at(flow, latest)) && depth < DEEPEST_JOIN; depth++) {
        const struct node *node = node_at(flow, latest);
        uint32_t count = node->kind == NODE_SELECT ? 2 : node->input_count;
        latest = phi;
        for (uint32_t i = 0; i < count; i++)
            if (holds_node(reader, input_of(flow, node, i)) && input_of(flow, node, i) > latest)
                latest = input_of(flow, node, i);
    }
    return latest;
}

static const struct node *first_reader(const struct loop_reader *reader)
{
    for (size_t i = 0; i < reader->found.count; i++) {
        FOR_EACH_USER(user, reader->flow, reader->found.items[i])
        {
            if (holds_node(reader, *user) && !is_join(node_at(reader->flow, *user)))
                return node_at(reader->flow, *user);
        }
    }
    return NULL;
}

/* Whether the loop ends with what the iteration before its last computed,
   as `before = now` does. */
static bool leaves_stale(const struct web *web, uint32_t assignment)
{
    const struct loop_reader *reader = web->reader;
    const index_list *exits = &reader->values->counted_exits;
    return !reader->flow->is_literal && !may_keep_value(web) && exits->count > 0 &&
           variation_of(reader, assignment) == VARYING &&
           node_at(reader->flow, assignment)->block <= exits->items[exits->count - 1];
}

/* A clause with `&&` or `||` leaves 0 or 1, even if no iteration assigns the variable. */
static bool ends_as_truth(const struct web *web)
{
    const struct loop_reader *reader = web->reader;
    const struct node *phi = node_at(reader->flow, web->phi);
    bool is_always_assigned = true, starts_as_truth = true;
    for (size_t i = 1; i < reader->found.count; i++)
        is_always_assigned &= !is_join(node_at(reader->flow, reader->found.items[i]));
    for (uint32_t i = 0; i < phi->input_count; i++) {
        const struct node *start =
            node_at(reader->flow, original_of(reader->flow, input_of(reader->flow, phi, i)));
        starts_as_truth &= is_back_edge(reader, i) ||
                           (start->kind == NODE_CONSTANT && (uint64_t)start->constant <= 1);
    }
    return is_always_assigned || starts_as_truth;
}

/* OpenMP's operator must mean for the variable what the machine's meant. Code for a truth value
   may use bit operators, which Fortran's clauses do not allow. */
static bool adapt_to_variable(struct web *web)
{
    const struct dataflow *flow = web->reader->flow;
    const struct silent_slot *slot = slot_of(flow, node_at(flow, web->phi)->location);
    const struct node *step = web->reduction.step;
    if (!flow->is_literal || !slot || !slot->variable)
        return true;
    const struct frame_variable *variable = slot->variable;
    if (step->is_vector || variable->is_floating != (step->arithmetic == FLOATING))
        return false;
    sd3_operator *op = &web->reduction.op;
    if (variable->is_truth && (*op == SD3_OP_BIT_AND || *op == SD3_OP_BIT_OR))
        *op = *op == SD3_OP_BIT_AND ? SD3_OP_AND : SD3_OP_OR;
    if (*op == SD3_OP_AND || *op == SD3_OP_OR)
        return variable->is_truth || ends_as_truth(web);
    if (variable->is_floating)
        return true;
    return variable->is_integer &&
           (!is_ordered(*op) || variable->is_signed == (step->arithmetic == SIGNED));
}

/* What is needed of a total above its narrowest step must be that step's extension. */
static bool fits_steps(const struct web *web)
{
    const struct loop_reader *reader = web->reader;
    const struct dataflow *flow = reader->flow;
    uint8_t size = web->reduction.narrowest;
    if (web->reduction.step->arithmetic == FLOATING || web->reduction.step->is_vector)
        return true;
    for (size_t i = 0; i < reader->found.count; i++) {
        const struct node *node = node_at(flow, reader->found.items[i]);
        if ((node->kind != NODE_OPERATOR && node->kind != NODE_SUBTRACT) || node->demand <= size)
            continue;
        if (node->size > size)
            return false;
        for (uint32_t k = 0; is_ordered(web->reduction.op) && k < node->input_count; k++)
            if (!is_found(reader, input_of(flow, node, k)) &&
                extension_of(flow, input_of(flow, node, k), node->demand).size > size)
                return false;
    }
    return true;
}

void find_role(struct loop_reader *reader, uint32_t phi, sd3_variable_info *info)
{
    const struct dataflow *flow = reader->flow;
    const struct node *node = node_at(flow, phi);
    uint32_t assignment = last_assignment(reader, phi);
    struct web web = {reader, phi, {size_to_keep(reader, node)}};
    bool is_closed = spin_web(&web);
    bool is_total = is_closed && web.reduction.step && is_reduction(&web.reduction) &&
                    fits_steps(&web) && adapt_to_variable(&web);
    struct advance step;
    bool is_stepped = find_step(reader, phi, &step);
    const struct node *read = first_reader(reader);
    info->write_line = line_of(flow, node_at(flow, assignment)->instruction);
    if (flow->is_literal && is_read_after(reader, node->location))
        info->flags |= SD3_VARIABLE_LIVE_AFTER;
    if (is_total && !web.use) {
        info->role = SD3_ROLE_REDUCTION;
        info->op = web.reduction.op;
        if (web.reduction.step->arithmetic == FLOATING)
            info->flags |= SD3_VARIABLE_FLOATING;
    } else if (!web.is_read && !web.use && !leaves_stale(&web, assignment)) {
        info->role = SD3_ROLE_TEMPORARY;
        if (!node->demand || !may_keep_value(&web))
            return;
        if (is_stepped)
            return; /* It is only ever given its own value. */
        info->flags |= SD3_VARIABLE_CONDITIONAL | (flow->is_literal ? 0 : SD3_VARIABLE_LIVE_AFTER);
        if (!node->is_sure)
            info->role = SD3_ROLE_UNKNOWN;
    } else if (is_stepped) {
        info->role = SD3_ROLE_INDUCTION;
        if (step.is_floating)
            info->flags |= SD3_VARIABLE_FLOATING;
    } else {
        bool is_guessed =
            !node->is_sure || (web.use && !web.use->is_sure && (is_total || !web.reduction.op));
        bool is_foreign = node_at(flow, original_of(flow, assignment))->kind == NODE_FOREIGN;
        info->role = is_guessed || is_foreign ? SD3_ROLE_UNKNOWN : SD3_ROLE_RECURRENCE;
        info->op = is_total ? web.reduction.op : SD3_OP_NONE;
        info->read_line = read ? line_of(flow, read->instruction) : 0;
    }
}
