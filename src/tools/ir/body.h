/* body.h - the instructions of one function, with their places in the source. */
#ifndef SD3_TOOLS_IR_BODY_H
#define SD3_TOOLS_IR_BODY_H

#include "base/array.h"
#include "tools/loop_place.h"

#include <sd3/ir.h>

/* Set `ir`, and leave the rest zero. */
struct body {
    sd3_ir *ir;
    uint32_t index;
    sd3_ir_function function;
    ARRAY_OF(sd3_ir_instruction) instructions;
};

sd3_status body_load(struct body *body, uint32_t function);

static inline bool has_place(const sd3_ir_instruction *instruction)
{
    return instruction->line && *instruction->file;
}

bool on_same_line(const sd3_ir_instruction *a, const sd3_ir_instruction *b);

/* Whether the place names the instruction's file, by the rule of --loop. */
bool is_in_file(const sd3_ir_instruction *instruction, const struct loop_place *place);

#endif
