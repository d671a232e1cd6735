/* Compares a real GPU with the baseline on seeded problems. Exits with 77 if there is no GPU. */
#include "base/compiler.h"
#include "solve/random_problem.h"
#include "support/harness.h"

static struct solution *solve(const struct problem *problem, enum solve_method method)
{
    struct solution *solution;
    sd3_status status = sd3i_solve_direct(problem, method, &solution);
    status = status ? status : sd3i_solve_transitive(solution);
    if (status) {
        fprintf(stderr, "gpu_check: %s\n",
                status == SD3_E_IO ? sd3i_gpu_obstacle() : sd3_status_text(status));
        exit(1);
    }
    return solution;
}

int main(void)
{
    static const uint32_t sizes[] = {0, 1, 63, 64, 65, 200, 513, 1000, 2500};
    if (sd3i_gpu_obstacle()) {
        fprintf(stderr, "gpu_check: nothing was checked: %s\n", sd3i_gpu_obstacle());
        return 77;
    }
    uint64_t first = first_seed(), count = case_count(90);
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct problem problem = random_problem(seed, sizes[seed % COUNT_OF(sizes)]);
        struct solution *expected = solve(&problem, SOLVE_BASELINE),
                        *actual = solve(&problem, SOLVE_GPU);
        bool agree = solutions_agree(expected, actual, problem.instruction_count);
        sd3i_solution_free(expected);
        sd3i_solution_free(actual);
        free_problem(&problem);
        if (!agree) {
            fprintf(stderr, "gpu_check: the GPU is wrong for SD3_TEST_SEED=%llu\n",
                    (unsigned long long)seed);
            return 1;
        }
    }
    printf("The GPU agrees with the baseline on %llu problems.\n", (unsigned long long)count);
    return 0;
}
