/* study.h - all that the source tells of one routine. It is worked out when first asked for. */
#ifndef SD3_BINARY_SOURCE_STUDY_H
#define SD3_BINARY_SOURCE_STUDY_H

#include "tracers/binary/source/scopes.h"
#include "tracers/binary/source/text.h"

/* What a machine loop was made from. */
struct loop_match {
    struct origin origin;
    const struct text *text;
    const struct statement *statement; /* NULL if the text shows none. */
    bool is_certain;                   /* Its own branches are the statement's. */
    uint32_t twin; /* Counts the earlier loops that have its place, but another source. */
};

/* A local with one place in the frame. */
struct slot {
    const struct local *local;
    struct frame_range range;
    bool is_indirect; /* It holds the variable's address. */
};

/* What a register adds to the frame address, once the frame is made. */
struct frame_register {
    bool is_known;
    unsigned number; /* DWARF's. */
    int64_t offset;
};

struct study {
    struct source *source;
    const struct routine *routine;
    struct unit *unit; /* Either may be NULL. */
    const struct procedure *procedure;
    bool is_literal;
    enum {
        NOT_ASKED,
        MAY_KEEP_POINTERS,
        KEEPS_NO_POINTERS
    } keeping;
    struct origin *origins; /* By instruction. */
    struct loop_match *loops;
    struct frame_register frame_register;
    ARRAY_OF(struct slot) slots; /* By offset. */
    ARRAY_OF(struct frame_variable) variables;
    struct access_name *names; /* By instruction. NULL until they are needed. */
    ARRAY_OF(struct taking) takings;
    struct routine_objects *objects; /* NULL until they are needed. */
    struct courses courses;          /* Empty until they are needed. */
};

/* NULL if memory ran out. */
struct study *study_of(struct source *source, const struct routine *routine);

/* The steps of a study, in order. */
void find_slots(struct study *study);
bool is_literal(const struct study *study);
void match_loops(struct study *study);
void list_frame_variables(struct study *study);

bool leaves_loop(const struct routine *routine, uint32_t loop, uint32_t block);

/* The token of a loop's file that some code was made from, or NO_INDEX. */
uint32_t token_of(const struct loop_match *match, struct origin origin);

/* The slot that holds an offset at an instruction, or NULL. */
const struct slot *slot_at(const struct study *study, uint32_t instruction, int64_t offset);

#endif
