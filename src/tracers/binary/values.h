/*
 * values.h - what a routine keeps in registers and in its frame, and how its loops use that.
 *
 * A stack slot that only the routine's own instructions name is treated as a register: it makes no
 * events, and each loop that assigns it declares its role. Offsets count from the *frame address*,
 * which is the stack pointer before the call.
 */
#ifndef SD3_BINARY_VALUES_H
#define SD3_BINARY_VALUES_H

#include "tracers/binary/routine.h"

#include <sd3/events.h>

struct source;

enum {
    SILENT_READ = 1 << 0, /* It reads a slot that makes no events, or the stack guard. */
    SILENT_WRITE = 1 << 1,
    RESULT_UNUSED = 1 << 2, /* Of a call. */
    /* It gives the stack pointer an earlier value, which ends arrays of variable length. */
    RESTORES_STACK = 1 << 3
};

struct instruction_values {
    uint8_t flags;
    uint8_t update; /* As in sd3_site_info. */
};

struct frame_range {
    int64_t offset;
    uint64_t size;
};

struct loop_values {
    /* If the loop tests before its body: an iteration starts on each edge from this block that
       stays in the loop. With NO_INDEX it starts whenever the header does. */
    uint32_t tested_in;
    /* The blocks whose edges out of it end a count. Any other way out is an early exit. */
    index_list counted_exits;
    ARRAY_OF(sd3_variable_info) variables; /* None has an object. */
};

struct values {
    struct instruction_values *instructions; /* As the routine has them. */
    struct loop_values *loops;
    ARRAY_OF(struct frame_range) silent; /* Both lists ascend, with no overlaps. */
    /* Those of them that a pointer might reach after all. The run checks that none does. */
    ARRAY_OF(struct frame_range) guarded;
};

/* The values of one image's routines, found as they are asked for. It borrows its arguments. */
struct appraiser *appraiser_create(struct routines *routines, struct source *source);
void appraiser_destroy(struct appraiser *appraiser);

/* They last as long as the appraiser. NULL if memory ran out. */
const struct values *values_of(struct appraiser *appraiser, const struct routine *routine);

#endif
