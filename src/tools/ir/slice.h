/* slice.h - the part of a function that a line's values come from or go to. */
#ifndef SD3_TOOLS_IR_SLICE_H
#define SD3_TOOLS_IR_SLICE_H

#include "tools/ir/body.h"
#include "tools/options.h"

enum {
    DIRECTIONS = 2
};

extern const char *const direction_names[DIRECTIONS];

struct slice_line {
    const sd3_ir_instruction *instruction; /* One of those on it. */
    bool may;                              /* None of them is certain to be in the slice. */
};

/* All zero is empty. The arrays of two go by sd3_ir_direction. */
struct slice {
    ARRAY_OF(uint32_t) criteria;
    ARRAY_OF(uint8_t) members[DIRECTIONS];         /* An sd3_ir_membership for each instruction. */
    ARRAY_OF(struct slice_line) lines[DIRECTIONS]; /* By file and line. */
};

/* If the function has no instruction at the place, there are no criteria,
   and nothing else is set. */
sd3_status slice_take(struct slice *slice, const struct body *body,
                      const struct ir_options *options);

/* Whether both instructions are on one side of the slice. */
bool slice_joins(const struct slice *slice, uint32_t a, uint32_t b);

/* Says why no function has an instruction at the place. It changes what `body` holds. */
void complain_of_empty_slice(struct body *body, const struct ir_options *options);

void slice_free(struct slice *slice);

#endif
