/*
 * problem.h - one function, as the solvers see it: no LLVM, and only what dependences need.
 *
 * A pair of instructions is *ordered* if control can get from the first to the second, back edges
 * included, so an instruction in a loop is ordered with itself. An ordered pair has a dependence
 * where their locations overlap and one is written. As in the paper, nothing is killed.
 */
#ifndef SD3_STATIC_PROBLEM_H
#define SD3_STATIC_PROBLEM_H

#include "base/graph.h"

/*
 * What locations are measured from. Locations with one base are compared by their bytes, so a base
 * must be one address for a whole call of the function: for a pointer that may change, claim every
 * byte, inexactly. Locations with different bases may overlap where their kinds say so.
 */
enum base_kind {
    BASE_PRIVATE,  /* An object that no other base reaches. */
    BASE_ESCAPED,  /* An object made by this call, which BASE_UNKNOWN may reach. */
    BASE_GLOBAL,   /* An older object, which BASE_ARGUMENT and BASE_UNKNOWN may reach. */
    BASE_ARGUMENT, /* A pointer older than this call: into globals, or other such pointers' objects.
                    */
    BASE_UNKNOWN,  /* Any other pointer, or what a callee touches: all but BASE_PRIVATE. */
    BASE_KINDS
};

/*
 * The bytes from `low` up to `high` of a base; INT64_MIN and INT64_MAX stand for no bound. With a
 * stride, only those of them that are in [offset, offset + size) + k * stride for some integer k.
 */
struct location {
    int64_t low;
    int64_t high;
    int64_t offset;
    uint32_t size;
    uint32_t stride; /* 0 for none; `offset` and `size` then do not count. */
    uint32_t base;
    bool is_exact; /* It has no stride, and an access touches all of it. Two such overlap for sure.
                    */
};

struct memory_access {
    uint32_t instruction;
    uint32_t location;
    bool is_write;
};

/* The arrays are the caller's, must be consistent, and must outlive the solution. */
struct problem {
    uint32_t instruction_count;

    uint32_t block_count;
    /* Block b is [block_starts[b], block_starts[b + 1]); none is empty. */
    const uint32_t *block_starts;
    size_t edge_count;
    const struct graph_edge *edges; /* Between blocks. */

    /*
     * SSA values, from the instruction that writes one to an instruction that reads it. Each is a
     * sure flow, and a value is written once, so there is no other dependence. Repeats are
     * harmless.
     */
    size_t use_count;
    const struct graph_edge *uses;

    uint32_t base_count;
    const uint8_t *base_kinds; /* Of enum base_kind. */
    uint32_t location_count;
    const struct location *locations; /* Repeats are harmless, but slow. */
    uint32_t access_count;
    const struct memory_access *accesses; /* In the order of their instructions. */
};

#endif
