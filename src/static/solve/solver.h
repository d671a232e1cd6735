/* solver.h - what each method provides, and what they share. */
#ifndef SD3_STATIC_SOLVER_H
#define SD3_STATIC_SOLVER_H

#include "static/solve/solve.h"

/* Each method's own solution begins with this. */
struct solution {
    const struct solver *solver;
    struct problem problem;
    uint32_t *access_starts; /* By instruction, and one more. */
    uint32_t *blocks;        /* By instruction. */
    struct graph control;    /* Of blocks. */
    struct graph values;     /* Of instructions, by their SSA uses. */
    bool has_transitive;
    uint64_t counts[RELATIONS];
};

/* `direct` is given a solution of `size` bytes, zero past the shared part. */
struct solver {
    size_t size;
    sd3_status (*direct)(struct solution *solution);
    sd3_status (*transitive)(struct solution *solution);
    void (*release)(struct solution *solution);
    unsigned (*cell)(const struct solution *solution, uint32_t source, uint32_t sink);
    /* The row comes cleared. */
    void (*row)(const struct solution *solution, uint32_t instruction, unsigned relations,
                enum row_direction direction, uint64_t *row);
};

extern const struct solver sd3i_cpu_solver, sd3i_baseline_solver, sd3i_gpu_solver;

sd3_status sd3i_solve_with(const struct problem *problem, const struct solver *solver,
                           struct solution **solution);

#endif
