/*
 * model_nest.h - random perfect nests that can be traced, printed as C, and run in any order.
 *
 * The arithmetic does not commute and each iteration logs what it computed, so a result is the same
 * in another order only if every read gets the same value. Likewise each store logs what it
 * overwrites; otherwise stores that nothing reads could change places unnoticed.
 */
#ifndef SD3_TESTS_MODEL_NEST_H
#define SD3_TESTS_MODEL_NEST_H

#include <sd3/sd3.h>

#include <stdio.h>

enum {
    MODEL_DEPTH = 3,
    MODEL_READS = 2,
    MODEL_STATEMENTS = 2,
    MODEL_SPAN = 32, /* Counters are from 0 to below this. */
    MODEL_POINTS = 4096
};

/* The constant, plus each counter times its factor. */
struct affine {
    int constant;
    int factors[MODEL_DEPTH];
};

struct model_reference {
    int array;
    struct affine row, column;
};

/* What the body does with the scalar `s`. */
enum model_scalar {
    SCALAR_NONE,
    SCALAR_TEMPORARY,
    SCALAR_LIVE_TEMPORARY,
    SCALAR_LAST_MATCH, /* Assigned under a condition, and used afterwards. */
    SCALAR_REDUCTION,
    SCALAR_INDUCTION,
    SCALAR_RECURRENCE,
    SCALAR_KINDS
};

struct model_nest {
    int depth;
    struct model_loop {
        struct affine low, high; /* Both included. It starts at `high` if it counts down. */
        int step;
    } loops[MODEL_DEPTH];
    int statement_count;
    struct model_statement {
        struct model_reference write, reads[MODEL_READS];
    } statements[MODEL_STATEMENTS];
    enum model_scalar scalar;
};

struct model_point {
    int counters[MODEL_DEPTH];
    int key[2 * MODEL_DEPTH]; /* For run_by_keys. */
};

struct model_points {
    struct model_point items[MODEL_POINTS];
    size_t count;
};

enum model_tracer {
    TRACER_BARE,     /* Only accesses and loops. It cannot show a scalar. */
    TRACER_COUNTERS, /* Those and the counters. */
    TRACER_COMPILER  /* All that a compiler knows. */
};

struct model_nest random_model_nest(uint64_t seed);

/* The iterations in the order of the source. */
void list_model_points(const struct model_nest *nest, struct model_points *points);

/* Runs the iterations in the order of the list. The low half of the result is the checksum that the
   program prints, and the high half is the log of what was overwritten. */
uint64_t run_model_points(const struct model_nest *nest, const struct model_points *points);

/* Sorts the iterations by their keys first. */
uint64_t run_by_keys(const struct model_nest *nest, struct model_points *points);

/* The bits of the result that change with the loops in this order, outermost first. */
uint64_t change_by_order(const struct model_nest *nest, const uint8_t *places);

/* Likewise with `depth` loops from the one at `first` in tiles of `size` steps. */
uint64_t change_by_tiling(const struct model_nest *nest, int first, int depth, int size);

/* The loops have the ids 0, 1 and 2, and the counters i, j and k. */
void trace_model_nest(sd3_session *session, const struct model_nest *nest,
                      enum model_tracer tracer);

/* A program in which the function `nestN` has the nest at N. It prints each checksum on a line. */
void write_model_program(FILE *source, const struct model_nest *nests, size_t count);

#endif
