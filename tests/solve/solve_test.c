/* The static solvers: the baseline against answers known by hand, and the others against it. */
#include "base/compiler.h"
#include "resources/workers.h"
#include "solve/emulated_gpu.h"
#include "solve/random_problem.h"
#include "static/solve/overlap.h"
#include "static/solve/solver.h"
#include "support/harness.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BIT RELATION_BIT

static const struct solver *const solvers[] = {&sd3i_baseline_solver, &sd3i_cpu_solver,
                                               &emulated_gpu_solver};

static struct solution *solve(const struct problem *problem, const struct solver *solver)
{
    struct solution *solution;
    REQUIRE(sd3i_solve_with(problem, solver, &solution) == SD3_OK);
    REQUIRE(sd3i_solve_transitive(solution) == SD3_OK);
    return solution;
}

static void a_small_function_has_its_known_matrix(void **state)
{
    (void)state;
    /* 0: a = 1; do { 1: t = a; 2: a = t; } while (...); 3: *p = 0; 4: u = g; 5: v = p[1]; */
    const struct problem problem = {
        6,
        3,
        (const uint32_t[]){0, 1, 3, 6},
        3,
        (const struct graph_edge[]){{0, 1}, {1, 1}, {1, 2}},
        1,
        (const struct graph_edge[]){{1, 2}},
        3,
        (const uint8_t[]){BASE_PRIVATE, BASE_ARGUMENT, BASE_GLOBAL},
        4,
        (const struct location[]){{0, 4, .base = 0, true},
                                  {0, 4, .base = 1, true},
                                  {0, 4, .base = 2, true},
                                  {4, 8, .base = 1, true}},
        6,
        (const struct memory_access[]){
            {0, 0, true}, {1, 0}, {2, 0, true}, {3, 1, true}, {4, 2}, {5, 3}}};
    const unsigned expected[6][6] = {
        {0, BIT(SURE_FLOW) | BIT(TRANSITIVE), BIT(SURE_OUTPUT) | BIT(TRANSITIVE)},
        {0, BIT(TRANSITIVE), BIT(SURE_FLOW) | BIT(SURE_ANTI) | BIT(TRANSITIVE)},
        {0, BIT(SURE_FLOW) | BIT(TRANSITIVE), BIT(SURE_OUTPUT) | BIT(TRANSITIVE)},
        {[4] = BIT(MAY_FLOW)}};
    for (size_t i = 0; i < COUNT_OF(solvers); i++) {
        struct solution *solution = solve(&problem, solvers[i]);
        for (uint32_t pair = 0; pair < 36; pair++)
            assert_int_equal(sd3i_solution_cell(solution, pair / 6, pair % 6),
                             expected[pair / 6][pair % 6]);
        assert_int_equal(sd3i_solution_count(solution, SURE_FLOW), 3);
        assert_int_equal(sd3i_solution_count(solution, TRANSITIVE), 6);
        sd3i_solution_free(solution);
    }
}

static bool has_byte(const struct location *location, int64_t byte)
{
    int64_t stride = location->stride;
    return byte >= location->low && byte < location->high &&
           (!stride || ((byte - location->offset) % stride + stride) % stride < location->size);
}

static void no_shared_byte_is_missed(void **state)
{
    (void)state;
    struct random random = {1};
    for (int i = 0; i < 20000; i++) {
        struct location a = random_location(&random, 0), b = random_location(&random, 0);
        bool shared = false;
        for (int64_t byte = -64; byte < 64; byte++)
            shared |= has_byte(&a, byte) && has_byte(&b, byte);
        enum overlap overlap = extents_overlap(&a, &b);
        assert_int_equal(overlap, extents_overlap(&b, &a));
        assert_int_equal(overlap == OVERLAP_SURE, shared && a.is_exact && b.is_exact);
        /* Only bounds that cut two strides short can make it imprecise. */
        bool is_endless = (a.low == INT64_MIN && b.low == INT64_MIN) ||
                          (a.high == INT64_MAX && b.high == INT64_MAX);
        if (shared || is_endless || !a.stride || !b.stride)
            assert_int_equal(overlap != OVERLAP_NONE, shared);
    }
}

static sd3_status compare_solvers(void *first, size_t index)
{
    uint64_t seed = *(const uint64_t *)first + index;
    static const uint32_t sizes[] = {577, 0, 1, 5, 20, 32, 63, 64, 65, 100, 128, 150, 201, 330};
    uint32_t size = sizes[seed % COUNT_OF(sizes)];
    struct problem problem = random_problem(seed, size);
    struct solution *expected = solve(&problem, solvers[0]);
    bool agree = true;
    for (size_t i = 1; agree && i < COUNT_OF(solvers); i++) {
        struct solution *actual = solve(&problem, solvers[i]);
        agree = solutions_agree(expected, actual, size);
        if (!agree)
            fprintf(stderr, "solver %zu, SD3_TEST_SEED=%llu\n", i, (unsigned long long)seed);
        sd3i_solution_free(actual);
    }
    sd3i_solution_free(expected);
    free_problem(&problem);
    return agree ? SD3_OK : SD3_E_CORRUPT;
}

static void the_methods_agree_at_any_number_of_jobs(void **state)
{
    (void)state;
    uint64_t seed = first_seed();
    uint64_t count = case_count(180) / 3 + 1;
    for (unsigned jobs = 1; jobs <= 5; jobs += 2, seed += count)
        assert_int_equal(sd3i_workers_spread(jobs, count, compare_solvers, &seed), SD3_OK);
}

static sd3_status fail_from_the_fiftieth(void *runs, size_t index)
{
    ((uint8_t *)runs)[index]++;
    return index < 50 ? SD3_OK : index == 50 ? SD3_E_LIMIT : SD3_E_MEMORY;
}

static void workers_run_each_task_once_and_report_the_first_failure(void **state)
{
    (void)state;
    for (unsigned jobs = 1; jobs <= 8; jobs *= 2) {
        uint8_t runs[100] = {0};
        assert_int_equal(sd3i_workers_spread(jobs, 100, fail_from_the_fiftieth, runs), SD3_E_LIMIT);
        for (size_t i = 0; i <= 50; i++)
            assert_int_equal(runs[i], 1);
        assert_int_equal(runs[99], 0);
    }
}

static void the_largest_function_is_solved_and_a_larger_refused(void **state)
{
    (void)state;
    /* One loop, in which each instruction stores to an element of its own. */
    struct location *locations = allocate_zeroed(MAX_INSTRUCTIONS, sizeof *locations);
    struct memory_access *accesses = allocate_zeroed(MAX_INSTRUCTIONS, sizeof *accesses);
    for (uint32_t i = 0; i < MAX_INSTRUCTIONS; i++) {
        locations[i] = (struct location){i, i + 1, .is_exact = true};
        accesses[i] = (struct memory_access){i, i, true};
    }
    struct problem problem = {MAX_INSTRUCTIONS,
                              1,
                              (const uint32_t[]){0, MAX_INSTRUCTIONS},
                              1,
                              (const struct graph_edge[]){{0, 0}},
                              .base_count = 1,
                              (const uint8_t[]){BASE_PRIVATE},
                              MAX_INSTRUCTIONS,
                              locations,
                              MAX_INSTRUCTIONS,
                              accesses};
    struct solution *solution;
    assert_int_equal(sd3i_solve_direct(&problem, SOLVE_CPU, &solution), SD3_OK);
    assert_int_equal(sd3i_solution_count(solution, SURE_OUTPUT), MAX_INSTRUCTIONS);
    assert_int_equal(sd3i_solution_cell(solution, MAX_INSTRUCTIONS - 1, MAX_INSTRUCTIONS - 1),
                     BIT(SURE_OUTPUT));
    sd3i_solution_free(solution);
    problem.instruction_count++;
    assert_int_equal(sd3i_solve_direct(&problem, SOLVE_CPU, &solution), SD3_E_LIMIT);
    assert_null(solution);
    free(locations);
    free(accesses);
}

static void the_gpu_overlaps_copies_and_reports_every_failure(void **state)
{
    (void)state;
    struct problem problem = random_problem(5, 66);
    bool failed = true;
    for (unsigned call = 1; failed; call++) {
        struct solution *solution;
        emulation = (struct emulation){.failing_call = call};
        sd3_status status = sd3i_solve_with(&problem, &emulated_gpu_solver, &solution);
        /* The second band is launched while the first is still to be copied. */
        assert_true(status || emulation.overlaps == 1);
        status = status ? status : sd3i_solve_transitive(solution);
        sd3i_solution_free(solution);
        failed = emulation.calls >= call;
        assert_int_equal(status, failed ? SD3_E_IO : SD3_OK);
        assert_int_equal(emulation.held, 0);
    }
    emulation.failing_call = 0;
    free_problem(&problem);
}

static void the_real_gpu_works_or_says_why_not(void **state)
{
    (void)state;
    struct problem problem = random_problem(5, 66);
    struct solution *solution;
    sd3_status expected = sd3i_gpu_obstacle() ? SD3_E_IO : SD3_OK;
    assert_int_equal(sd3i_solve_direct(&problem, SOLVE_GPU, &solution), expected);
    sd3i_solution_free(solution);
    free_problem(&problem);
}

/* The allocation that fails, counting down; or negative. Only one thread runs while it is set. */
static int allocations_left = -1;

static bool allocation_fails(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t size)
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void running_out_of_memory_is_reported(void **state)
{
    (void)state;
    struct problem problem = random_problem(3, 40);
    for (size_t i = 0; i < COUNT_OF(solvers); i++) {
        bool failed = true;
        for (int allowed = 0; failed; allowed++) {
            struct solution *solution;
            allocations_left = allowed;
            sd3_status status = sd3i_solve_with(&problem, solvers[i], &solution);
            status = status ? status : sd3i_solve_transitive(solution);
            failed = allocations_left < 0;
            allocations_left = -1;
            sd3i_solution_free(solution);
            assert_int_equal(status, failed ? SD3_E_MEMORY : SD3_OK);
            assert_true(failed || allowed > 0);
        }
    }
    free_problem(&problem);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_function_has_its_known_matrix),
        cmocka_unit_test(no_shared_byte_is_missed),
        cmocka_unit_test(the_methods_agree_at_any_number_of_jobs),
        cmocka_unit_test(workers_run_each_task_once_and_report_the_first_failure),
        cmocka_unit_test(the_largest_function_is_solved_and_a_larger_refused),
        cmocka_unit_test(the_gpu_overlaps_copies_and_reports_every_failure),
        cmocka_unit_test(the_real_gpu_works_or_says_why_not),
        cmocka_unit_test(running_out_of_memory_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
