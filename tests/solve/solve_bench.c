/* Times each method on seeded problems of the sizes given, copies to and from a GPU included. */
#include "base/compiler.h"
#include "solve/random_problem.h"
#include "support/harness.h"

#include <string.h>
#include <time.h>

enum {
    SEEDS = 8,
    LARGEST_FOR_BASELINE = 4096
};

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Prints a line of the table, and adds up the pairs in `counts`. */
static void measure(uint32_t size, enum solve_method method, const char *name, uint64_t *counts)
{
    double direct = 0, transitive = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct problem problem = random_problem(seed, size);
        struct solution *solution;
        double start = milliseconds();
        REQUIRE(sd3i_solve_direct(&problem, method, &solution) == SD3_OK);
        double middle = milliseconds();
        REQUIRE(sd3i_solve_transitive(solution) == SD3_OK);
        transitive += milliseconds() - middle;
        direct += middle - start;
        for (unsigned relation = 0; relation < RELATIONS; relation++)
            counts[relation] += sd3i_solution_count(solution, relation);
        sd3i_solution_free(solution);
        free_problem(&problem);
    }
    printf("%12u  %-8s  %12.3f  %14.3f\n", size, name, direct / SEEDS, transitive / SEEDS);
}

static void compare(uint32_t size, enum solve_method method, const char *name,
                    const uint64_t *expected)
{
    uint64_t counts[RELATIONS] = {0};
    measure(size, method, name, counts);
    REQUIRE(memcmp(counts, expected, sizeof counts) == 0);
}

/* CUDA's start is paid once a process, and is left out of the table. */
static void start_gpu(void)
{
    struct problem problem = random_problem(1, 100);
    struct solution *solution;
    double start = milliseconds();
    REQUIRE(sd3i_solve_direct(&problem, SOLVE_GPU, &solution) == SD3_OK);
    REQUIRE(sd3i_solve_transitive(solution) == SD3_OK);
    printf("The GPU took %.0f ms to start.\n", milliseconds() - start);
    sd3i_solution_free(solution);
    free_problem(&problem);
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"256", "1024", "4096", "16384"};
    const char *const *sizes = argc > 1 ? (const char *const *)argv + 1 : usual;
    const char *obstacle = sd3i_gpu_obstacle();
    if (obstacle)
        printf("The GPU is left out: %s.\n", obstacle);
    else
        start_gpu();
    printf("instructions  method      direct, ms  transitive, ms\n");
    for (size_t i = 0; i < (argc > 1 ? (size_t)argc - 1 : COUNT_OF(usual)); i++) {
        char *end;
        unsigned long size = strtoul(sizes[i], &end, 10);
        if (*end || size == 0 || size > MAX_INSTRUCTIONS) {
            fprintf(stderr, "solve_bench: '%s' is no number of instructions from 1 to %d\n",
                    sizes[i], MAX_INSTRUCTIONS);
            return 2;
        }
        uint64_t counts[RELATIONS] = {0};
        measure((uint32_t)size, SOLVE_CPU, "cpu", counts);
        if (size <= LARGEST_FOR_BASELINE)
            compare((uint32_t)size, SOLVE_BASELINE, "baseline", counts);
        if (!obstacle)
            compare((uint32_t)size, SOLVE_GPU, "gpu", counts);
    }
    return 0;
}
