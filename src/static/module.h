/* module.h - what is behind an sd3_ir. */
#ifndef SD3_STATIC_MODULE_H
#define SD3_STATIC_MODULE_H

#include "static/read/listing.h"
#include "static/read/names.h"
#include "static/solved.h"

#include <pthread.h>

/* One that the options kept. */
struct function {
    uint32_t body;
    bool is_counted;
    sd3_ir_counts counts;
};

struct sd3_ir {
    LLVMContextRef context;
    LLVMModuleRef module;
    enum solve_method method;
    unsigned jobs;
    ARRAY_OF(struct body) bodies;
    ARRAY_OF(struct function) functions;

    pthread_mutex_t lock; /* Of LLVM and `times`, while functions are solved in parallel. */
    sd3_ir_times times;

    /* Made when first needed; the first two for one function at a time. */
    struct solved solved;
    struct names names;
    struct listing listing;

    const struct body *visited;        /* Whose solution a visit is using. */
    ARRAY_OF(sd3_ir_location) members; /* The last sets that were asked for; it owns their names. */
};

/* Null if there is no such function. */
const struct body *sd3i_ir_body(const sd3_ir *ir, uint32_t function);

/* Makes `ir->solved` hold the sets of a function, and the solutions that `kinds` need. */
sd3_status sd3i_ir_select(sd3_ir *ir, uint32_t function, unsigned kinds);

void sd3i_ir_forget_members(sd3_ir *ir);

#endif
