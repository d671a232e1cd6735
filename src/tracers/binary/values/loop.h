/* loop.h - how one loop of a graph uses its values. */
#ifndef SD3_BINARY_VALUES_LOOP_H
#define SD3_BINARY_VALUES_LOOP_H

#include "tracers/binary/values/dataflow.h"

/* How a node changes from one iteration to the next. */
enum variation {
    INVARIANT,
    LINEAR, /* It is made of inductions and invariants, or compares such values. */
    VARYING
};

#define SEVERAL_TERMS (NO_INDEX - 1)

/* A node as one of the header's phis, plus what is the same in each iteration. */
struct advance {
    uint32_t phi;  /* NO_INDEX if it is no such sum. */
    uint32_t term; /* What is added besides constants: NO_INDEX, a node, or SEVERAL_TERMS. */
    uint64_t constant;
    uint64_t print; /* Of all that is added. */
    bool is_subtracted;
    bool is_floating;
    uint8_t narrowest;
};

struct fact {
    uint8_t variation;
    struct advance advance;
    uint32_t mark; /* Of the latest search that reached it. */
};

struct loop_reader {
    struct dataflow *flow;
    uint32_t loop;
    const struct machine_loop *shape;
    struct loop_values *values;
    struct fact *facts; /* For each node. They hold for those of the loop. */
    uint32_t *members;  /* For each block: one more than the latest loop that held it. */
    bool *is_tested;    /* For each block, while the exits are read. */
    index_list nodes;   /* The live ones of the loop, ascending. */
    index_list found;   /* By the latest search. */
    uint32_t searches;
    size_t steps;
    uint32_t counter; /* The phi that literal code's own test compares, or NO_INDEX. */
};

static inline bool holds_block(const struct loop_reader *reader, uint32_t block)
{
    return block != NO_INDEX && reader->members[block] == reader->loop + 1;
}

static inline bool holds_node(const struct loop_reader *reader, uint32_t node)
{
    const struct node *at = node_at(reader->flow, node);
    bool starts_outer_loop = at->kind == NODE_PHI && at->constant < reader->loop;
    return holds_block(reader, at->block) && !starts_outer_loop;
}

static inline bool is_header_phi(const struct loop_reader *reader, const struct node *node)
{
    return node->kind == NODE_PHI && node->constant == reader->loop;
}

/* Whether a block's edge to the header, if it has one, is this loop's and no inner one's. */
static inline bool closes_iteration(const struct loop_reader *reader, uint32_t block)
{
    const struct routine *routine = reader->flow->routine;
    uint32_t inner = loop_towards(routine, reader->loop, reader->shape->header);
    return holds_block(reader, block) && (inner == NO_INDEX || !loop_holds(routine, inner, block));
}

/* Whether an input of a header's phi comes from the iteration before. */
static inline bool is_back_edge(const struct loop_reader *reader, uint32_t input)
{
    const index_list *from =
        &reader->flow->routine->blocks.items[reader->shape->header].predecessors;
    return input < from->count && closes_iteration(reader, from->items[input]);
}

static inline enum variation variation_of(const struct loop_reader *reader, uint32_t node)
{
    return holds_node(reader, node) ? reader->facts[node].variation : INVARIANT;
}

static inline bool is_found(const struct loop_reader *reader, uint32_t node)
{
    return reader->facts[node].mark == reader->searches;
}

/* Starts a search from a node. */
void start_search(struct loop_reader *reader, uint32_t node);
void add_found(struct loop_reader *reader, uint32_t node);

/* Whether each iteration has a new one. */
bool is_declared_in_body(const struct loop_reader *reader, const struct frame_variable *variable);

/* The bytes of a phi that every step of an induction or reduction must keep. */
uint8_t size_to_keep(const struct loop_reader *reader, const struct node *phi);

/* Makes the loop unknown at best. The name gives the reason. */
void declare_unknown(struct dataflow *flow, struct loop_values *values, const char *name);

void find_inductions(struct loop_reader *reader);
/* What an iteration adds to a phi. False if that is not always the same. */
bool find_step(const struct loop_reader *reader, uint32_t phi, struct advance *step);

void find_exits(struct loop_reader *reader);

/* Gives `role`, `op`, the lines, and the flags that do not depend on names. */
void find_role(struct loop_reader *reader, uint32_t phi, sd3_variable_info *info);

/* The names and steps that are made up for a routine's variables. */
typedef ARRAY_OF(char *) text_list;

void declare_variables(struct loop_reader *reader, text_list *texts);

/* For each block, the entries of the x87 stack at its start. NULL if memory ran out. */
uint8_t *find_x87_depths(struct dataflow *flow);

/* Fills in a routine's loops, or calls them unknown if the graph has failed. */
void read_loops(struct dataflow *flow, struct values *values, text_list *texts);

#endif
