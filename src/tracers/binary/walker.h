/*
 * walker.h - follows one thread through its stretches, calls and returns.
 *
 * The open loops of each frame are those that hold its position. Frames end by the stack pointer,
 * so tail calls, exceptions and longjmp need no cases of their own.
 */
#ifndef SD3_BINARY_WALKER_H
#define SD3_BINARY_WALKER_H

#include "tracers/binary/plans.h"

struct machine_frame {
    uint64_t address;
    code_position position;
    uint32_t call;   /* As in a plan: the one that made it. */
    uint32_t blamed; /* Likewise: the one that a library's accesses here are blamed on. */
    uint32_t blame;  /* That one's pattern. */
};

struct walker {
    struct plans *plans;
    uint64_t stack;
    uint64_t stack_size;
    uint64_t lowest;        /* No byte of the stack below this has a past. */
    code_position expected; /* A stretch that starts there needs no transfer. */
    bool has_returned;      /* So the next stretch should be in the innermost frame's function. */
    struct machine_frame frame;
    ARRAY_OF(struct machine_frame) callers;
    struct recipe lone[FIRST_STRETCH]; /* For the records that are one range. */
    struct ledger hazards;
};

void walker_start(struct walker *walker, struct plans *plans, uint64_t stack, uint64_t stack_size);
void walker_free(struct walker *walker);

/* Runs the leading records that are whole and of known stretches, and returns the rest. */
const uint64_t *walker_run(struct walker *walker, const uint64_t *record, const uint64_t *end);

/* Takes a MACHINE_ALLOC, MACHINE_FREE, MACHINE_READ or MACHINE_WRITE. */
void walker_take_range(struct walker *walker, const uint64_t *record);

void walker_take_hazard(struct walker *walker, sd3_hazard_kind kind);

/* Leaves every loop early. */
void walker_exit(struct walker *walker);

bool walker_is_in_loop(const struct walker *walker);

#endif
