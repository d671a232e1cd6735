/*
 * loop_heads.h - the `for` and `do` statements in a file's text, and whether a directive may go
 * above each.
 *
 * The profile vouches for a loop's form and clauses. This adds what a tracer may not have seen,
 * such as directives that the traced build ignored, and checks that there is a line to insert at.
 * Nothing is preprocessed or parsed, so whatever looks unfamiliar is refused.
 */
#ifndef SD3_REPORT_EXPORT_LOOP_HEADS_H
#define SD3_REPORT_EXPORT_LOOP_HEADS_H

#include "base/array.h"
#include "writing/sources.h"

struct loop_head {
    uint32_t offset;     /* In the file: of C's keyword, or of the Fortran statement. */
    const char *refusal; /* A phrase about the loop, or NULL. */
    bool is_threaded;    /* An OpenMP directive around it may start threads. */
};

struct loop_heads {
    ARRAY_OF(struct loop_head) list; /* By offset. */
    bool is_fixed_form;
    bool is_renumbered; /* By `#line`, so the profile's lines are not the file's. */
};

/* `file` has text, and `heads` is all zero. False if memory ran out. */
bool sd3i_find_c_loops(const struct source_file *file, struct loop_heads *heads);
bool sd3i_find_fortran_loops(const struct source_file *file, struct loop_heads *heads);

#define HAS_DIRECTIVE "it already has a directive"
#define IN_OPENMP "it is in an OpenMP construct"
#define HOLDS_OPENMP "it holds an OpenMP construct"
#define NOT_FIRST "it does not start its line"
#define AFTER_CONTINUATION "its line continues the one before"

#endif
