/* frame.h - the stack slots that only a routine's own instructions name. */
#ifndef SD3_BINARY_VALUES_FRAME_H
#define SD3_BINARY_VALUES_FRAME_H

#include "tracers/binary/decode.h"
#include "tracers/binary/source.h"

#define NO_OFFSET INT64_MIN

/* Where the stack and frame pointers point before an instruction, or NO_OFFSET. Once the stack has
   been realigned, offsets lie far below those that count from the frame address. */
struct pointers {
    int64_t stack;
    int64_t frame;
};

/* Every access to it starts at its start. */
struct silent_slot {
    struct frame_range range;
    const struct frame_variable *variable;
    bool is_shared; /* By several variables. */
    bool is_read;
    bool is_outgoing; /* It lies where a callee looks for arguments. */
};

struct frame {
    const struct frame_variable *variables;
    size_t variable_count;
    struct pointers *pointers;          /* For each instruction. */
    ARRAY_OF(struct silent_slot) slots; /* Ascending. Pushes and pops are silent, and have none. */
    bool has_escapes;
};

/* False if memory ran out. Either way the frame must be freed. */
bool find_frame(struct frame *frame, const struct routine *routine, struct source *source);
void free_frame(struct frame *frame);

/* False if memory ran out. */
bool list_silent_slots(const struct frame *frame, struct values *values);

/* Where a register points into the frame, or NO_OFFSET. */
int64_t offset_in(struct pointers pointers, ZydisRegister base);

/* The slot that starts there, or NO_INDEX. */
uint32_t silent_slot_at(const struct frame *frame, int64_t offset);

const struct frame_variable *variable_around(const struct frame *frame, int64_t offset);

/* Fills in `pointers`, which has room for each instruction. False if memory ran out. */
bool track_pointers(const struct routine *routine, struct pointers *pointers);

bool is_realigned(int64_t offset);

/* Whether an instruction only copies or moves the stack and frame pointers. */
bool keeps_frame(const struct decoded *decoded, const struct pointers *after);

#endif
