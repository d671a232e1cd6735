/*
 * Finds the minima, maxima and logical operators that compilers spell with comparisons.
 *
 * A branch whose arms only compute values becomes a selection, as though it were a conditional
 * move. A selection that is then recognized no longer needs its condition.
 */
#include "tracers/binary/values/dataflow.h"

#include <string.h>

enum {
    LONGEST_ARM = 8, /* In blocks. */
    DEEPEST_TRUTH = 8,
    UNORDERED = 3 /* The predicate of a vector comparison. */
};

/* The processor's condition codes. The odd ones are their opposites. */
enum {
    BELOW = 2,
    EQUAL = 4,
    BELOW_OR_EQUAL = 6,
    LESS = 12,
    LESS_OR_EQUAL = 14
};

static bool has_effects(const struct dataflow *flow, uint32_t block)
{
    for (uint32_t n = flow->block_starts[block]; n < flow->block_starts[block + 1]; n++)
        if (node_at(flow, n)->kind >= NODE_STORE)
            return true;
    return false;
}

/* Follows a join's predecessor back to the fork. Gives the fork's successor on that way, or
   NO_INDEX if the way does more than compute. */
static uint32_t start_of_arm(const struct dataflow *flow, uint32_t fork, uint32_t join,
                             uint32_t from)
{
    const struct block *blocks = flow->routine->blocks.items;
    uint32_t start = join;
    for (unsigned length = 0; from != fork; length++) {
        const struct block *block = &blocks[from];
        if (length == LONGEST_ARM || block->predecessors.count != 1 ||
            block->successors.count != 1 || block->end != ENDS_IN_BRANCH || has_effects(flow, from))
            return NO_INDEX;
        start = from;
        from = block->predecessors.items[0];
    }
    return start;
}

static void turn_into_selections(struct dataflow *flow, uint32_t join)
{
    const struct routine *routine = flow->routine;
    const struct block *block = &routine->blocks.items[join];
    uint32_t fork = block->dominator;
    if (block->predecessors.count != 2 || fork == NO_INDEX ||
        routine->blocks.items[fork].loop != block->loop ||
        routine->blocks.items[fork].successors.count != 2 ||
        node_at(flow, flow->block_starts[fork + 1] - 1)->kind != NODE_BRANCH ||
        node_at(flow, flow->block_starts[fork + 1] - 1)->block != fork)
        return;
    uint32_t first = start_of_arm(flow, fork, join, block->predecessors.items[0]);
    uint32_t second = start_of_arm(flow, fork, join, block->predecessors.items[1]);
    if (first == NO_INDEX || second == NO_INDEX || first == second)
        return;
    struct node *branch = node_at(flow, flow->block_starts[fork + 1] - 1);
    const struct instruction *jump = &routine->instructions.items[branch->instruction];
    uint32_t taken = address_of_block(routine, first) == jump->address + jump->length;
    for (uint32_t n = flow->block_starts[join]; n < flow->block_starts[join + 1]; n++) {
        struct node *phi = node_at(flow, n);
        if (phi->kind != NODE_PHI)
            continue;
        struct input inputs[] = {inputs_of(flow, phi)[taken], inputs_of(flow, phi)[!taken],
                                 inputs_of(flow, branch)[0]};
        phi->kind = NODE_SELECT;
        set_inputs(flow, n, inputs, 3);
    }
    branch->kind = NODE_COPY;
}

static uint64_t mix(uint64_t print, uint64_t more)
{
    print = (print ^ more) * UINT64_C(0x9e3779b97f4a7c15);
    return (print ^ print >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
}

static uint64_t print_of(const struct dataflow *flow, uint32_t n)
{
    const struct node *node = node_at(flow, n);
    if (node->kind == NODE_CONSTANT)
        return (uint64_t)node->constant;
    if (node->kind == NODE_FRAME)
        return mix(NODE_FRAME, 0) + (uint64_t)node->constant;
    if (node->kind < NODE_LOAD || node->input_count == 0)
        return mix(UINT64_MAX, n);
    const struct node *first = node_at(flow, input_of(flow, node, 0));
    if (node->kind == NODE_COPY || node->kind == NODE_MERGE) {
        bool changes = node->size < 4 && (node->arithmetic == SIGNED ||
                                          node_at(flow, original_of(flow, n))->size > node->size);
        if (!changes)
            return first->print;
    } else if (node->arithmetic != FLOATING && !node->is_vector && node->input_count == 2) {
        uint64_t second = node_at(flow, input_of(flow, node, 1))->print;
        if (is_operator(node, SD3_OP_ADD))
            return first->print + second;
        if (is_operator(node, SD3_OP_MULTIPLY))
            return first->print * second;
        if (node->kind == NODE_SUBTRACT)
            return first->print - second;
    }
    uint64_t print = mix(mix((uint64_t)node->kind << 8 | node->size, 0), (uint64_t)node->constant);
    for (uint32_t i = 0; i < node->input_count; i++)
        print = mix(print, node_at(flow, input_of(flow, node, i))->print);
    return print;
}

static bool is_constant(const struct dataflow *flow, uint32_t node, int64_t value)
{
    const struct node *original = node_at(flow, original_of(flow, node));
    return original->kind == NODE_CONSTANT && original->constant == value;
}

/* Whether it is 0 or 1. */
static bool is_truth(const struct dataflow *flow, uint32_t n, unsigned depth)
{
    const struct node *node = node_at(flow, original_of(flow, n));
    if (node->kind == NODE_CONDITION || is_constant(flow, n, 0) || is_constant(flow, n, 1) ||
        is_operator(node, SD3_OP_AND) || is_operator(node, SD3_OP_OR))
        return true;
    if (is_operator(node, SD3_OP_BIT_AND))
        return is_constant(flow, input_of(flow, node, 1), 1);
    return node->kind == NODE_SELECT && depth < DEEPEST_TRUTH &&
           is_truth(flow, input_of(flow, node, 0), depth + 1) &&
           is_truth(flow, input_of(flow, node, 1), depth + 1);
}

static bool are_alike(const struct dataflow *flow, uint32_t a, uint32_t b)
{
    return node_at(flow, a)->print == node_at(flow, b)->print;
}

static void rewrite(struct dataflow *flow, uint32_t n, sd3_operator op, uint32_t left,
                    uint32_t right, uint8_t size)
{
    struct node *node = node_at(flow, n);
    node->kind = NODE_OPERATOR;
    node->constant = op;
    node->size = node->lane = size;
    set_inputs(flow, n, (struct input[]){{left, size}, {right, size}}, 2);
}

/* `x ? truth : 0` and `x ? 1 : truth`. */
static void find_logic(struct dataflow *flow, uint32_t n, const struct node *compare,
                       uint32_t if_zero, uint32_t otherwise)
{
    uint32_t tested = input_of(flow, compare, 0);
    if (!is_constant(flow, input_of(flow, compare, 1), 0))
        return;
    if ((is_constant(flow, if_zero, 0) || are_alike(flow, if_zero, tested)) &&
        is_truth(flow, otherwise, 0))
        rewrite(flow, n, SD3_OP_AND, tested, otherwise, compare->size);
    else if (is_constant(flow, otherwise, 1) && is_truth(flow, if_zero, 0))
        rewrite(flow, n, SD3_OP_OR, tested, if_zero, compare->size);
}

/* Whether a selection takes the very number that it compared. Prints do not show its width. */
static bool is_compared(const struct dataflow *flow, uint32_t taken, uint32_t compared,
                        uint8_t size)
{
    struct extension a = extension_of(flow, taken, size), b = extension_of(flow, compared, size);
    return (a.size == b.size && a.is_signed == b.is_signed) ||
           is_constant(flow, taken, (int64_t)node_at(flow, compared)->print);
}

/* Numbers that were widened for a comparison keep the order of their own type. Its size is 0 if
   they have no type in common. */
static struct extension find_order(const struct dataflow *flow, const struct node *compare,
                                   bool is_signed)
{
    struct extension a = extension_of(flow, input_of(flow, compare, 0), compare->size);
    struct extension b = extension_of(flow, input_of(flow, compare, 1), compare->size);
    struct extension wider = a.size < b.size ? b : a, other = a.size < b.size ? a : b;
    if (wider.size == compare->size)
        return (struct extension){wider.size, is_signed};
    if (wider.is_signed != other.is_signed && (other.is_signed || other.size == wider.size))
        return (struct extension){0};
    return (struct extension){wider.size, is_signed && wider.is_signed};
}

static void recognize_selection(struct dataflow *flow, uint32_t n)
{
    const struct node *node = node_at(flow, n);
    const struct node *condition = node_at(flow, input_of(flow, node, 2));
    if (condition->kind != NODE_CONDITION || condition->input_count != 1)
        return;
    const struct node *compare = node_at(flow, input_of(flow, condition, 0));
    if (compare->kind != NODE_COMPARE)
        return;
    uint32_t is_opposite = condition->constant & 1;
    uint32_t chosen = input_of(flow, node, is_opposite), other = input_of(flow, node, !is_opposite);
    uint32_t left = input_of(flow, compare, 0), right = input_of(flow, compare, 1);
    int64_t code = condition->constant & ~1;
    if (code == EQUAL && compare->arithmetic != FLOATING)
        find_logic(flow, n, compare, chosen, other);
    if (code != BELOW && code != BELOW_OR_EQUAL && code != LESS && code != LESS_OR_EQUAL)
        return;
    bool is_min = are_alike(flow, chosen, left) && are_alike(flow, other, right);
    if (!is_min && !(are_alike(flow, chosen, right) && are_alike(flow, other, left)))
        return;
    bool is_floating = compare->arithmetic == FLOATING;
    struct extension order =
        is_floating ? (struct extension){compare->size} : find_order(flow, compare, code >= LESS);
    if (!is_floating &&
        !(order.size && is_compared(flow, chosen, is_min ? left : right, order.size) &&
          is_compared(flow, other, is_min ? right : left, order.size)))
        return;
    node_at(flow, n)->arithmetic = is_floating ? FLOATING : order.is_signed ? SIGNED : UNSIGNED;
    rewrite(flow, n, is_min ? SD3_OP_MIN : SD3_OP_MAX, chosen, other, order.size);
}

/* Two registers may take the same value round a loop. */
static bool are_twins(const struct dataflow *flow, const struct node *a, const struct node *b)
{
    if (a->kind != NODE_PHI || b->kind != NODE_PHI || a->block != b->block)
        return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (original_of(flow, input_of(flow, a, i)) != original_of(flow, input_of(flow, b, i)))
            return false;
    return true;
}

static const struct node *source_of(const struct dataflow *flow, const struct node *node,
                                    uint32_t input)
{
    return node_at(flow, original_of(flow, input_of(flow, node, input)));
}

static bool is_function(const struct node *node, const char *name)
{
    return node->kind == NODE_FUNCTION && node->input_count == 2 &&
           strstr(ZydisMnemonicGetString((ZydisMnemonic)(node->constant >> 8)), name);
}

/* Clang's fmin and fmax: `isnan(a) ? b : extreme`, where that is the extreme of b and a. */
static void find_extreme(struct dataflow *flow, uint32_t n, const struct node *mask,
                         uint32_t if_set, uint32_t otherwise)
{
    uint32_t original = original_of(flow, otherwise);
    const struct node *extreme = node_at(flow, original);
    if (!is_function(mask, "cmp") || (mask->constant & 0xff) != UNORDERED ||
        source_of(flow, mask, 0) != source_of(flow, mask, 1) ||
        !(is_operator(extreme, SD3_OP_MIN) || is_operator(extreme, SD3_OP_MAX)))
        return;
    const struct node *tested = source_of(flow, mask, 0), *kept = source_of(flow, extreme, 1);
    if ((tested != kept && !are_twins(flow, tested, kept)) ||
        !are_alike(flow, if_set, input_of(flow, extreme, 0)))
        return;
    node_at(flow, n)->kind = NODE_COPY;
    set_inputs(flow, n, &(struct input){original, extreme->size}, 1);
}

/* `mask & x | ~mask & y`, as SSE2 selects. */
static void recognize_masking(struct dataflow *flow, uint32_t n)
{
    for (uint32_t side = 0; side < 4 && is_operator(node_at(flow, n), SD3_OP_BIT_OR); side++) {
        const struct node *set = source_of(flow, node_at(flow, n), side & 1);
        const struct node *clear = source_of(flow, node_at(flow, n), !(side & 1));
        if (is_operator(set, SD3_OP_BIT_AND) && is_function(clear, "andn") &&
            source_of(flow, set, side / 2) == source_of(flow, clear, 0))
            find_extreme(flow, n, source_of(flow, clear, 0), input_of(flow, set, !(side / 2)),
                         input_of(flow, clear, 1));
    }
}

void find_idioms(struct dataflow *flow)
{
    for (uint32_t b = 0; b < flow->routine->blocks.count && !has_failed(flow); b++)
        turn_into_selections(flow, b);
    for (uint32_t n = 0; n < flow->nodes.count && !has_failed(flow); n++) {
        struct node *node = node_at(flow, n);
        if (node->kind == NODE_SELECT && node->is_vector)
            find_extreme(flow, n, source_of(flow, node, 2), input_of(flow, node, 0),
                         input_of(flow, node, 1));
        else if (node->kind == NODE_SELECT)
            recognize_selection(flow, n);
        else if (node->is_vector)
            recognize_masking(flow, n);
        /* Literal code masks a truth once more before it widens it. */
        if (is_operator(node, SD3_OP_BIT_AND) && is_constant(flow, input_of(flow, node, 1), 1) &&
            is_truth(flow, input_of(flow, node, 0), 0)) {
            node->kind = NODE_COPY;
            node->input_count = 1;
            inputs_of(flow, node)->width = 1;
        }
        node->print = print_of(flow, n);
    }
}
