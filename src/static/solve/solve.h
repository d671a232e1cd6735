/*
 * solve.h - the dependences of one function: the paper's matrix, its rows and its counts.
 *
 * Every method gives the same answers. A solution may be queried from many threads at once.
 * To solve many functions at once, use sd3i_workers_spread() of base/workers.h.
 */
#ifndef SD3_STATIC_SOLVE_H
#define SD3_STATIC_SOLVE_H

#include "static/solve/problem.h"

#include <sd3/status.h>

/* The most instructions in a function. */
enum {
    MAX_INSTRUCTIONS = 1 << 17
};

enum solve_method {
    SOLVE_CPU,      /* The default. */
    SOLVE_BASELINE, /* The paper's serial method: all pairs, then Warshall, at a byte a pair. */
    SOLVE_GPU
};

/* What holds between a source and a sink. A kind is sure or may, never both. */
enum relation {
    SURE_FLOW,
    MAY_FLOW,
    SURE_ANTI,
    MAY_ANTI,
    SURE_OUTPUT,
    MAY_OUTPUT,
    TRANSITIVE, /* A chain of two or more flows, sure or may, whatever else holds. */
    RELATIONS
};

/* A set of relations, such as a cell of the matrix, has these bits. */
#define RELATION_BIT(relation) (1u << (relation))

enum row_direction {
    ROW_FORWARD /* The sinks of a source. */,
    ROW_BACKWARD /* The reverse. */
};

struct solution;

/* Null if SOLVE_GPU can be used, or else a static sentence that says why not. */
const char *sd3i_gpu_obstacle(void);

/*
 * Finds the direct dependences. `problem` is copied, but its arrays are not.
 * @retval SD3_E_LIMIT past MAX_INSTRUCTIONS; SD3_E_MEMORY; SD3_E_IO if the GPU is absent or fails,
 *         and sd3i_gpu_obstacle() then says how.
 */
sd3_status sd3i_solve_direct(const struct problem *problem, enum solve_method method,
                             struct solution **solution);

/* Adds TRANSITIVE, which holds nowhere until then. After a failure, only free the solution. */
sd3_status sd3i_solve_transitive(struct solution *solution);

void sd3i_solution_free(struct solution *solution);

/* The number of pairs in a relation. */
uint64_t sd3i_solution_count(const struct solution *solution, enum relation relation);

/* The relations of one pair. To list pairs, rows are faster. */
unsigned sd3i_solution_cell(const struct solution *solution, uint32_t source, uint32_t sink);

/*
 * Fills the (instruction_count + 63) / 64 words of `row`: bit i % 64 of word i / 64 says whether
 * any of the set `relations` holds between `instruction` and instruction i.
 */
void sd3i_solution_row(const struct solution *solution, uint32_t instruction, unsigned relations,
                       enum row_direction direction, uint64_t *row);

#endif
