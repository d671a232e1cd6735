/* step.h - an instruction, as far as it bears on the flow of control. */
#ifndef SD3_BINARY_STEP_H
#define SD3_BINARY_STEP_H

#include "tracers/binary/image.h"

enum flow {
    FLOW_ON,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_TRAP
};

struct step {
    uint64_t address;
    uint64_t target; /* Of a direct branch, jump or call; or 0. */
    uint64_t named;  /* What may be an address among its other operands, or 0. */
    uint8_t length;
    uint8_t flow;
    bool is_padding;
};

/* False if no valid instruction is there. */
bool read_step(const struct image *image, uint64_t address, struct step *step);

#endif
