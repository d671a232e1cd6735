/* The default method: direct.h and closure.h, as a solver. */
#include "static/solve/closure.h"

struct cpu_solution {
    struct direct direct;
    struct closure closure;
};

static sd3_status solve_direct(struct solution *solution)
{
    return sd3i_direct_build((struct direct *)solution) ? SD3_OK : SD3_E_MEMORY;
}

static sd3_status solve_transitive(struct solution *solution)
{
    struct cpu_solution *cpu = (struct cpu_solution *)solution;
    return sd3i_closure_build(&cpu->closure, &cpu->direct, &solution->counts[TRANSITIVE])
               ? SD3_OK
               : SD3_E_MEMORY;
}

static void release(struct solution *solution)
{
    struct cpu_solution *cpu = (struct cpu_solution *)solution;
    sd3i_closure_free(&cpu->closure);
    sd3i_direct_free(&cpu->direct);
}

static unsigned cell(const struct solution *solution, uint32_t source, uint32_t sink)
{
    const struct cpu_solution *cpu = (const struct cpu_solution *)solution;
    bool is_transitive =
        solution->has_transitive && sd3i_closure_holds(&cpu->closure, &cpu->direct, source, sink);
    return sd3i_direct_cell(&cpu->direct, source, sink) |
           (is_transitive ? RELATION_BIT(TRANSITIVE) : 0);
}

static void fill_row(const struct solution *solution, uint32_t instruction, unsigned relations,
                     enum row_direction direction, uint64_t *row)
{
    const struct cpu_solution *cpu = (const struct cpu_solution *)solution;
    if (solution->has_transitive && relations & RELATION_BIT(TRANSITIVE))
        sd3i_closure_row(&cpu->closure, &cpu->direct, instruction, direction, row);
    sd3i_direct_row(&cpu->direct, instruction, relations, direction, row);
}

const struct solver sd3i_cpu_solver = {
    sizeof(struct cpu_solution), solve_direct, solve_transitive, release, cell, fill_row};
