/* reduction.h - what the steps of one reduction must have in common. */
#ifndef SD3_BINARY_VALUES_REDUCTION_H
#define SD3_BINARY_VALUES_REDUCTION_H

#include "tracers/binary/values/dataflow.h"

struct reduction {
    uint8_t size; /* Of the total. No step may cut it shorter. */
    sd3_operator op;
    const struct node *step; /* The first that has an operator. */
    uint8_t narrowest;
    bool is_converted;
};

static inline bool is_ordered(sd3_operator op)
{
    return op == SD3_OP_MIN || op == SD3_OP_MAX;
}

/* Takes in a node that has the total so far as one input. False if that is any other use. */
bool add_step(struct reduction *reduction, const struct node *node, uint32_t input);

/* Whether the steps add up to a reduction. */
bool is_reduction(const struct reduction *reduction);

#endif
