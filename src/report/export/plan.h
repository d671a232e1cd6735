/*
 * plan.h - the loops that get their pragmas, for the patch and for SARIF's fixes.
 *
 * Loops are taken by falling share of the work, so outer before inner. One is passed over if it
 * would not pay, if its text cannot safely take a directive, or if it ran inside or around one that
 * was taken or that has threads already. The loops inside one that is passed over get their turn.
 */
#ifndef SD3_REPORT_EXPORT_PLAN_H
#define SD3_REPORT_EXPORT_PLAN_H

#include "report/export/insertion.h"
#include "report/export/root.h"
#include "report/formats.h"

/* The share of the time that a loop must save to be worth a change. */
#define LEAST_GAIN 0.001

enum decision {
    NOT_CONSIDERED, /* It is filtered out or not parallel, or another copy of it stands for it. */
    TOO_SMALL,
    ENCLOSED, /* It only ran inside loops that will have threads. */
    REFUSED,
    INSERTED
};

struct planned_loop {
    const sd3_loop *loop;
    const struct source_file *source;
    const char *path; /* See sd3i_path_from_root. NULL if the loop names no file. */
    enum decision decision;
    const char *reason;    /* Why it is passed over: a phrase about the loop. */
    const sd3_loop *rival; /* The loop that the reason ends by naming, or NULL. */
    char *lines;           /* To go above its line, if it is inserted. */
    double share;          /* This and the next are of all copies of the loop. */
    double gain;
};

struct planned_file {
    const struct source_file *source;
    char *path;
};

struct plan {
    struct root root;
    struct planned_loop *loops;     /* One for each of the profile's, in that order. */
    struct planned_loop **by_place; /* The same, by path, line and column. */
    size_t loop_count;
    ARRAY_OF(struct planned_file) files; /* That the loops name, by those names. */
};

/* False if memory ran out. The plan must be destroyed either way. */
bool sd3i_make_plan(const struct report *report, struct plan *plan);
void sd3i_destroy_plan(struct plan *plan);

#endif
