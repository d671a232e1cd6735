/*
 * dataflow.h - a routine's values in static single assignment form.
 *
 * Nodes are numbered in the order of their blocks, so inputs come before their users, except for
 * the phis at the start of a cycle. A phi has an input for each predecessor of its block, and in
 * the first block one for the entry. Liveness counts bytes: what an instruction keeps of a
 * register's upper part is dead unless somebody reads that far.
 */
#ifndef SD3_BINARY_VALUES_DATAFLOW_H
#define SD3_BINARY_VALUES_DATAFLOW_H

#include "tracers/binary/values/frame.h"

/* Past these, a routine's loops are unknown. */
enum {
    MOST_NODES = 1 << 21,
    MOST_STATES = 1 << 25, /* Blocks times locations. */
    MOST_STEPS = 1 << 27   /* Nodes visited while its loops are read. */
};

/* Where a value can be kept. General registers are in the processor's order. */
enum location {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    XMM0 = 16,
    XMM1,
    REGISTER_COUNT = 32,
    CARRY_FLAG = REGISTER_COUNT,
    OTHER_FLAGS,
    OTHER_REGISTERS, /* Those of MMX and AVX-512, as one. */
    MEMORY,          /* Its value only tells whether something may have been stored. */
    FIRST_SLOT
};

enum node_kind {
    NODE_ENTRY,   /* What a location held when the routine was called. */
    NODE_VARYING, /* Such as a call's result. */
    NODE_FOREIGN, /* Computed in a way that is not followed. */
    NODE_PHI,     /* `constant` is the loop that it starts, or NO_INDEX. */
    NODE_LOAD,    /* Of an address. `constant` is the node that MEMORY had. */
    NODE_CONSTANT,
    NODE_FRAME,    /* An address. `constant` is its offset. */
    NODE_COPY,     /* The low `size` bytes, extended. */
    NODE_MERGE,    /* The low `size` bytes of the first input, and the rest of the second. */
    NODE_CONVERT,  /* From one floating type to another. */
    NODE_OPERATOR, /* `constant` is an sd3_operator. */
    NODE_SUBTRACT,
    NODE_FUNCTION,  /* Any other function of its inputs. `constant` tells which. */
    NODE_COMPARE,   /* Flags. */
    NODE_CONDITION, /* Of flags. `constant` is the processor's condition code. */
    NODE_SELECT,    /* The first input if the third holds, or else the second. */
    /* The rest have effects rather than values. */
    NODE_STORE, /* An address and a value. */
    NODE_BRANCH,
    NODE_USE,
    NODE_ARGUMENTS, /* Uses its inputs, up to the first that is spent. */
    NODE_GUESS      /* May do so. */
};

enum arithmetic {
    UNSIGNED,
    SIGNED,
    FLOATING
};

enum {
    WHOLE = 32, /* Bytes in the widest register. */
    NEVER_SPENT = INT32_MAX
};

struct input {
    uint32_t node;
    uint8_t width; /* At most so many low bytes are read. After find_liveness: just so many. */
};

struct node {
    uint8_t kind;
    uint8_t size;
    uint8_t lane; /* If not 0, so many bytes of the result depend on no higher byte of an input. */
    uint8_t arithmetic;
    uint8_t demand; /* The low bytes that may be needed; 0 if it is dead. */
    bool is_sure;   /* It is needed even if every guess is wrong. */
    bool is_vector;
    bool is_stack_pointer; /* Its value where that has no fixed offset, or a use that assigns it. */
    uint32_t location;     /* Of an entry, a phi or an assignment to a slot; else NO_INDEX. */
    uint32_t block;        /* NO_INDEX for an entry. */
    uint32_t instruction;
    uint32_t first_input;
    uint32_t input_count;
    /* It is no argument to a call on a later line. With 0, it is none at all. */
    uint32_t spent_after;
    int64_t constant;
    /* Equal for nodes that compute the same. Of integers, a sum's is the sum of its terms'. */
    uint64_t print;
};

struct dataflow {
    const struct routine *routine;
    struct source *source;
    struct frame frame;
    bool is_literal;
    bool has_x87;
    bool is_too_large;
    bool is_out_of_memory;
    uint32_t location_count;
    uint32_t written;    /* A bit for each register that it or a callee is known to write. */
    bool may_write_more; /* It has a callee that was not read. */
    ARRAY_OF(struct node) nodes;
    ARRAY_OF(struct input) inputs;
    uint32_t *block_starts; /* Each block's first node, and then the end. */
    struct instruction_values *instructions;
    uint32_t *user_starts; /* Where each node's users start, and then the end. */
    uint32_t *users;       /* Once for each input. After find_liveness: each live one. */
};

static inline struct node *node_at(const struct dataflow *flow, uint32_t node)
{
    return &flow->nodes.items[node];
}

static inline struct input *inputs_of(const struct dataflow *flow, const struct node *node)
{
    return &flow->inputs.items[node->first_input];
}

static inline uint32_t input_of(const struct dataflow *flow, const struct node *node,
                                uint32_t which)
{
    return inputs_of(flow, node)[which].node;
}

static inline bool has_failed(const struct dataflow *flow)
{
    return flow->is_too_large || flow->is_out_of_memory;
}

/* Whether all that is needed of it is its first input's. */
static inline bool is_copy(const struct node *node)
{
    return node->kind == NODE_COPY || (node->kind == NODE_MERGE && node->demand <= node->size);
}

static inline bool is_operator(const struct node *node, sd3_operator op)
{
    return node->kind == NODE_OPERATOR && node->constant == op;
}

static inline const struct silent_slot *slot_of(const struct dataflow *flow, uint32_t location)
{
    return location >= FIRST_SLOT && location != NO_INDEX
               ? &flow->frame.slots.items[location - FIRST_SLOT]
               : NULL;
}

#define FOR_EACH_USER(user, flow, node)                                      \
    for (const uint32_t *(user) = &(flow)->users[(flow)->user_starts[node]]; \
         (user) < &(flow)->users[(flow)->user_starts[(node) + 1]]; (user)++)

/* Returns node 0 once the graph has failed. */
uint32_t add_node(struct dataflow *flow, struct node node, const struct input *inputs,
                  size_t count);
void set_inputs(struct dataflow *flow, uint32_t node, const struct input *inputs, size_t count);

/* The node that another is a copy of, or has as its low part. */
uint32_t original_of(const struct dataflow *flow, uint32_t node);

/* A number that is its low `size` bytes, extended. */
struct extension {
    uint8_t size;
    bool is_signed; /* False if nothing is left to extend. */
};

/* The narrowest that the low `size` bytes of a node are known to be. */
struct extension extension_of(const struct dataflow *flow, uint32_t node, uint8_t size);

/* Lists the users of each node, by the inputs whose width is not 0. */
void list_users(struct dataflow *flow);

/* Zeroed; NULL, with the graph marked, if memory ran out. */
void *flow_allocate(struct dataflow *flow, size_t count, size_t size);

uint32_t line_of(const struct dataflow *flow, uint32_t instruction);

void free_dataflow(struct dataflow *flow);

/* The passes, in their order. */
struct conventions;
void build_dataflow(struct dataflow *flow, struct conventions *conventions, unsigned depth);
void find_idioms(struct dataflow *flow);
void find_liveness(struct dataflow *flow);
void find_updates(struct dataflow *flow);
void find_restores(struct dataflow *flow);
void find_unused_results(struct dataflow *flow);

#endif
