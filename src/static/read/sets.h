/* sets.h - the read and write sets of a function's instructions, as problems for the solver. */
#ifndef SD3_STATIC_SETS_H
#define SD3_STATIC_SETS_H

#include "static/read/body.h"
#include "static/solve/problem.h"

/* Every function has these bases. */
enum {
    ESCAPED_MEMORY,
    HIDDEN_STATE,
    FIRST_VALUE_BASE
};

struct accesses {
    ARRAY_OF(uint8_t) base_kinds;
    ARRAY_OF(struct location) locations;
    ARRAY_OF(struct memory_access) list;
};

/* The same function, with more or less of what it does. */
enum view {
    VIEW_ONE_CALL, /* Everything. */
    VIEW_SURE,     /* Only what gives sure dependences. */
    VIEW_ACROSS,   /* Only memory that outlasts a call, in any order, and none of it for sure. */
    VIEWS
};

struct sets {
    const struct body *body;
    ARRAY_OF(LLVMValueRef) bases;
    ARRAY_OF(struct graph_edge) uses;
    struct accesses views[VIEWS];
    uint32_t one_block[2];
};

/* False if memory ran out. They must be freed even then. LLVM caches layouts, so one at a time. */
bool sd3i_sets_find(struct sets *sets, const struct body *body);
void sd3i_sets_free(struct sets *sets);

/* The problem points into `sets`. */
struct problem sd3i_sets_problem(const struct sets *sets, enum view view);

/* Whether `value` is an SSA value that sets list. A local of fixed size is only a declaration. */
bool sd3i_is_set_member(LLVMValueRef value);

#endif
