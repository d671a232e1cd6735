/* conventions.h - the registers that a callee reads and changes. */
#ifndef SD3_BINARY_VALUES_CONVENTIONS_H
#define SD3_BINARY_VALUES_CONVENTIONS_H

#include "tracers/binary/values/dataflow.h"

enum {
    CALLEE_DEPTH = 4 /* So many levels of callees are read. */
};

/* Bits for locations. */
#define RESULT_REGISTERS (1u << RAX | 1u << RDX | 1u << XMM0 | 1u << XMM1)
#define CALLERS_REGISTERS 0xffff0fc7u

/* What a routine of the same image does. */
struct summary {
    unsigned depth; /* One more than the levels of its callees that were read, or 0. */
    uint8_t read[REGISTER_COUNT]; /* Bytes. */
    uint32_t surely_read;
    uint32_t written;
    bool may_write_more;
    uint32_t results;
};

struct conventions {
    struct routines *routines;
    ARRAY_OF(struct summary) summaries; /* By routine. */
};

/* Of a function of the C library. */
struct signature {
    uint8_t integers;
    uint8_t floats;
    uint8_t float_size;
    bool returns_float;
    sd3_operator op; /* If that is all that it computes. */
    bool has_format; /* Its last fixed argument, as for printf, tells what others it has. */
};

bool find_signature(const char *name, struct signature *signature);

/* Builds a graph whose `routine` and `source` are set, and finds what is live in it. */
void read_routine(struct dataflow *flow, struct conventions *conventions, unsigned depth);

#endif
