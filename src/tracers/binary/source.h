/*
 * source.h - an image's code in the terms of its source, as far as debug data and symbols go.
 *
 * Texts last as long as the source. Functions that return false have run out of memory.
 */
#ifndef SD3_BINARY_SOURCE_H
#define SD3_BINARY_SOURCE_H

#include "tracers/binary/values.h"

/* It borrows the image, which need have no debug data. NULL if memory ran out. */
struct source *source_open(struct image *image);
void source_close(struct source *source);

/* Describes one of the files that places have named, each once. False if none is left. */
bool source_take_new_file(struct source *source, sd3_source_info *info);

/* A variable or parameter that has one place in a routine's frame. */
struct frame_variable {
    const char *name;
    struct frame_range range;
    bool is_scalar;
    bool is_floating;
    uint32_t element_size; /* Of a pointer: of what it points to. */
    uint32_t line;
    /* The innermost loop whose body has its declaration, so that each iteration has a new one; or
       NO_INDEX. */
    uint32_t loop;
    bool is_integer; /* Not a pointer, an enumeration or a truth value. */
    bool is_signed;
    bool is_truth;
};

/* By offset. They may overlap, and one is listed again for each further copy of its loop. */
bool source_frame(struct source *source, const struct routine *routine,
                  const struct frame_variable **variables, size_t *count);

/* True only if the routine is known to be compiled statement by statement, as by -O0. */
bool source_is_literal(struct source *source, const struct routine *routine);

/* Whether the function there is all from system headers, as a template's instance may be. */
bool source_is_system(struct source *source, uint64_t address);

/* The variable that a register, by its DWARF number, holds before an instruction; or NULL. */
const char *source_register_name(struct source *source, uint64_t address, unsigned number);

enum result_kind {
    RESULT_ANY, /* Or not known. */
    RESULT_NONE,
    RESULT_INTEGER, /* This and the next take one register. */
    RESULT_FLOATING
};

/* What the function there returns. */
enum result_kind source_result(struct source *source, uint64_t address);

/* An instruction's line, or 0. */
uint32_t source_line(struct source *source, uint64_t address);

/* Gives the place and `variable` of an instruction's access or call, and `name` if it has no line.
   Instructions that get equal descriptions share a site. */
bool source_describe_site(struct source *source, const struct routine *routine,
                          uint32_t instruction, sd3_site_info *site);

/* Gives a loop's place and form, and `name` if it has no line. Loops that get the same place are
   reported as one. */
bool source_describe_loop(struct source *source, const struct routine *routine,
                          const struct values *values, uint32_t loop, sd3_loop_info *info);

/* How many statements in a loop's text jump out of it. 0 if the text is not known. */
uint32_t source_count_jumps(struct source *source, const struct routine *routine, uint32_t loop);

/* Whether an instruction was made from the body of a loop's text, rather than its heading. */
bool source_is_in_body(struct source *source, const struct routine *routine, uint32_t loop,
                       uint32_t instruction);

/*
 * An optimizer may cut a loop into parts that run one after another: a peeled start, a vector body
 * and a remainder, any of which may be straight code. With the blocks between them they form a
 * *course*, which is one invocation. A course goes by the first of its loops.
 */
struct course_block {
    uint32_t course;     /* NO_INDEX unless it is in a course, and in none of that one's loops. */
    bool is_peeled;      /* It does some of the body's work. */
    bool ends_in_peeled; /* So may the blocks that ran since the course's last loop. */
};

struct courses {
    uint32_t *of_loops;
    struct course_block *blocks;
};

/* The course directly inside a loop, or with NO_INDEX the routine, that has a block;
   or NO_INDEX. */
static inline uint32_t course_inside(const struct routine *routine, const struct courses *courses,
                                     uint32_t around, uint32_t block)
{
    if (routine->blocks.items[block].loop == around)
        return courses->blocks[block].course;
    uint32_t loop = loop_towards(routine, around, block);
    return loop == NO_INDEX ? NO_INDEX : courses->of_loops[loop];
}

/* Ask once for a routine. NULL if memory ran out. */
const struct courses *source_courses(struct source *source, const struct routine *routine);

/* A variable in memory that a clause might cover. Only literal code has any. */
struct source_object {
    const char *name;
    const char *file;
    uint32_t line;
    bool is_static;
    uint64_t address; /* Or its offset in the frame. */
    uint64_t size;
};

/* A loop's text assigns an object, or lends it to a call. */
struct object_use {
    uint32_t loop;
    uint32_t object;
    sd3_variable_info variable;
};

struct routine_objects {
    ARRAY_OF(struct source_object) list;
    ARRAY_OF(struct object_use) uses;
    /* By instruction: 1 + the object whose name its access spells, or 0. NULL if there is none. */
    uint32_t *named;
};

/* NULL if memory ran out. */
const struct routine_objects *source_objects(struct source *source, struct routines *routines,
                                             const struct routine *routine);

/* Whether a loop's text is canonical, with a counter that is one of those. They must have been
   asked for. Unless a clause covers that counter, its own dependences make the loop serial. */
bool source_counts_in_memory(struct source *source, const struct routine *routine, uint32_t loop);

/* The next function with loops in the text of a literal routine's unit, or NULL. Start `*cursor`
   at 0. A unit lists its functions only for the first of its routines that asks. */
const struct routine *source_next_sibling(struct source *source, struct routines *routines,
                                          const struct routine *routine, size_t *cursor);

#endif
