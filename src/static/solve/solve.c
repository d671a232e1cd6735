#include "static/solve/solver.h"

#include "base/bit_rows.h"

#include <stdlib.h>
#include <string.h>

static bool index_problem(struct solution *solution)
{
    const struct problem *problem = &solution->problem;
    uint32_t count = problem->instruction_count;
    uint32_t *starts = solution->access_starts = calloc((size_t)count + 1, sizeof *starts);
    solution->blocks = calloc((size_t)count + 1, sizeof *solution->blocks);
    if (!starts || !solution->blocks)
        return false;
    for (uint32_t i = 0; i < problem->access_count; i++)
        starts[problem->accesses[i].instruction + 1]++;
    for (uint32_t i = 0; i < count; i++)
        starts[i + 1] += starts[i];
    for (uint32_t block = 0; block < problem->block_count; block++)
        for (uint32_t i = problem->block_starts[block]; i < problem->block_starts[block + 1]; i++)
            solution->blocks[i] = block;
    return sd3i_graph_build(&solution->control, problem->block_count, problem->edges,
                            problem->edge_count) &&
           sd3i_graph_build(&solution->values, count, problem->uses, problem->use_count);
}

sd3_status sd3i_solve_with(const struct problem *problem, const struct solver *solver,
                           struct solution **solution)
{
    *solution = NULL;
    if (problem->instruction_count > MAX_INSTRUCTIONS)
        return SD3_E_LIMIT;
    struct solution *made = calloc(1, solver->size);
    if (!made)
        return SD3_E_MEMORY;
    made->solver = solver;
    made->problem = *problem;
    sd3_status status = index_problem(made) ? solver->direct(made) : SD3_E_MEMORY;
    if (status)
        sd3i_solution_free(made);
    else
        *solution = made;
    return status;
}

sd3_status sd3i_solve_direct(const struct problem *problem, enum solve_method method,
                             struct solution **solution)
{
    static const struct solver *const solvers[] = {[SOLVE_CPU] = &sd3i_cpu_solver,
                                                   [SOLVE_BASELINE] = &sd3i_baseline_solver,
                                                   [SOLVE_GPU] = &sd3i_gpu_solver};
    return sd3i_solve_with(problem, solvers[method], solution);
}

sd3_status sd3i_solve_transitive(struct solution *solution)
{
    sd3_status status = solution->has_transitive ? SD3_OK : solution->solver->transitive(solution);
    solution->has_transitive = !status;
    return status;
}

void sd3i_solution_free(struct solution *solution)
{
    if (!solution)
        return;
    solution->solver->release(solution);
    sd3i_graph_free(&solution->control);
    sd3i_graph_free(&solution->values);
    free(solution->access_starts);
    free(solution->blocks);
    free(solution);
}

uint64_t sd3i_solution_count(const struct solution *solution, enum relation relation)
{
    return solution->counts[relation];
}

unsigned sd3i_solution_cell(const struct solution *solution, uint32_t source, uint32_t sink)
{
    return solution->solver->cell(solution, source, sink);
}

void sd3i_solution_row(const struct solution *solution, uint32_t instruction, unsigned relations,
                       enum row_direction direction, uint64_t *row)
{
    memset(row, 0, row_words(solution->problem.instruction_count) * sizeof *row);
    solution->solver->row(solution, instruction, relations, direction, row);
}
