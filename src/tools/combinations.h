/* combinations.h - which options and operands go together. */
#ifndef SD3_TOOLS_COMBINATIONS_H
#define SD3_TOOLS_COMBINATIONS_H

#include "tools/options.h"

static inline bool has_direction(const struct ir_options *options)
{
    return options->directions[SD3_IR_BACKWARD] || options->directions[SD3_IR_FORWARD];
}

/* False, with a message, if they do not. */
bool check_combination(const struct options *options);

#endif
