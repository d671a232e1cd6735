/* body.h - a function's instructions, numbered, and its control flow. */
#ifndef SD3_STATIC_BODY_H
#define SD3_STATIC_BODY_H

#include "base/array.h"
#include "base/graph.h"

#include <llvm-c/Core.h>

/*
 * Calls of debug intrinsics are left out. A call that returns twice starts a block, with an edge
 * from each block after it that makes a call.
 */
struct body {
    LLVMValueRef function;
    ARRAY_OF(LLVMValueRef) instructions;
    ARRAY_OF(uint32_t) block_starts; /* And the end of the last. */
    ARRAY_OF(struct graph_edge) edges;
    bool *is_in_cycle; /* By instruction. */
    bool runs_again;   /* The module may call it more than once. */
    bool is_recursive;
};

/* False if memory ran out. The body must be freed even then. */
bool sd3i_body_read(struct body *body, LLVMValueRef function);
void sd3i_body_free(struct body *body);

/* Sets `runs_again` and `is_recursive`, given all of a module's bodies. */
bool sd3i_find_reentries(struct body *bodies, uint32_t count);

#endif
