/*
 * routine.h - a function's control-flow graph and loops, recovered from its machine code.
 *
 * A routine has its cold parts and landing pads too. A call ends its block; its edges lead to the
 * next instruction, unless it never returns, and to its landing pad. A tail call has no edge.
 */
#ifndef SD3_BINARY_ROUTINE_H
#define SD3_BINARY_ROUTINE_H

#include "base/array.h"
#include "base/graph.h"
#include "tracers/binary/image.h"

#define NO_INDEX NO_NODE

typedef ARRAY_OF(uint32_t) index_list;

struct instruction {
    uint64_t address;
    uint32_t block;
    uint8_t length;
};

enum block_end {
    ENDS_IN_BRANCH, /* Or runs on. */
    ENDS_IN_TABLE,  /* An indirect jump that may stay in the routine. */
    ENDS_IN_CALL,
    ENDS_IN_TAIL_CALL, /* If it is conditional, the block has one successor. */
    ENDS_IN_RETURN,
    ENDS_IN_TRAP
};

struct block {
    uint32_t first; /* Its instructions are adjacent. */
    uint32_t count;
    enum block_end end;
    uint64_t callee;    /* Of a direct call or tail call, or 0. */
    const char *import; /* The name of the other module's function that it calls, or NULL. */
    index_list successors;
    index_list predecessors;
    uint32_t dominator; /* The immediate one, or NO_INDEX. */
    uint32_t loop;      /* The innermost, or NO_INDEX. */
};

/* A natural loop, or a cycle with several entries. A loop may have the same header as its parent,
   which then has only the back edges from outside it. */
struct machine_loop {
    uint32_t header; /* Of an irreducible one: one of its entries. */
    uint32_t parent; /* It comes earlier, or is NO_INDEX. */
    uint32_t depth;  /* 1 if it has no parent. */
    bool irreducible;
    index_list blocks; /* With those of inner loops, ascending. */
};

struct routine {
    struct image *image;
    uint32_t number;                           /* Dense in its image. */
    ARRAY_OF(struct instruction) instructions; /* By address. */
    ARRAY_OF(struct block) blocks;             /* In reverse postorder, so the entry is first. */
    ARRAY_OF(struct machine_loop) loops;
    struct dominance *dominance; /* Of each block. */
};

/* The routines of one image, recovered as they are asked for. It borrows the image. */
struct routines *routines_create(struct image *image);
void routines_destroy(struct routines *routines);

/* The routine that has an instruction there, or NULL if none can be recovered. It never changes.
   False if memory ran out. */
bool routine_at(struct routines *routines, uint64_t address, const struct routine **routine);

/* The index of the instruction that starts there, or NO_INDEX. */
uint32_t instruction_at(const struct routine *routine, uint64_t address);

static inline uint32_t last_of(const struct routine *routine, uint32_t block)
{
    return routine->blocks.items[block].first + routine->blocks.items[block].count - 1;
}

static inline uint64_t address_of_block(const struct routine *routine, uint32_t block)
{
    return routine->instructions.items[routine->blocks.items[block].first].address;
}

static inline bool has_edge(const struct routine *routine, uint32_t from, uint32_t to)
{
    const index_list *successors = &routine->blocks.items[from].successors;
    for (size_t i = 0; i < successors->count; i++)
        if (successors->items[i] == to)
            return true;
    return false;
}

/* Whether an edge leads from a call to its landing pad. */
static inline bool is_unwinding(const struct routine *routine, uint32_t from, uint32_t to)
{
    return routine->blocks.items[from].end == ENDS_IN_CALL &&
           routine->blocks.items[to].first != last_of(routine, from) + 1;
}

/* Whether an instruction is a call or a tail call. */
static inline bool is_call_at(const struct routine *routine, uint32_t instruction)
{
    uint32_t block = routine->instructions.items[instruction].block;
    enum block_end end = routine->blocks.items[block].end;
    return instruction == last_of(routine, block) &&
           (end == ENDS_IN_CALL || end == ENDS_IN_TAIL_CALL);
}

static inline bool dominates(const struct routine *routine, uint32_t dominator, uint32_t block)
{
    return graph_dominates(routine->dominance, dominator, block);
}

static inline bool loop_holds(const struct routine *routine, uint32_t loop, uint32_t block)
{
    uint32_t around = routine->blocks.items[block].loop;
    while (around != NO_INDEX && around > loop)
        around = routine->loops.items[around].parent;
    return around == loop;
}

/* The loop directly inside another that holds a block, or NO_INDEX. */
static inline uint32_t loop_towards(const struct routine *routine, uint32_t outer, uint32_t block)
{
    uint32_t loop = routine->blocks.items[block].loop;
    while (loop != NO_INDEX && routine->loops.items[loop].parent != outer)
        loop = routine->loops.items[loop].parent;
    return loop;
}

#endif
