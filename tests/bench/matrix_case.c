/* Adding two large matrices: the cost of a regular access, and the memory that
   large arrays take. */
#include "library_cases.h"

#include "base/compiler.h"
#include "measure.h"
#include "process.h"
#include "scratch.h"
#include "settings.h"
#include "support/harness.h"
#include "table.h"

enum {
    ROWS,
    COLUMNS
};
enum {
    LOAD_A,
    LOAD_B,
    STORE_C
};

/* Where row `i` of a matrix would lie. */
static uint64_t row_address(uint64_t matrix, uint64_t n, uint64_t i)
{
    return UINT64_C(0x7f0000000010) + (matrix * n + i) * n * sizeof(double);
}

static double add_by_access(sd3_session *session, const void *input)
{
    uint64_t n = *(const uint64_t *)input;
    sd3_begin_loop(session, ROWS);
    for (uint64_t i = 0; i < n; i++) {
        uint64_t a = row_address(0, n, i), b = row_address(1, n, i), c = row_address(2, n, i);
        sd3_iter(session);
        sd3_begin_loop(session, COLUMNS);
        for (uint64_t at = 0; at < n * sizeof(double); at += sizeof(double)) {
            sd3_iter(session);
            sd3_access(session, LOAD_A, SD3_READ, a + at, sizeof(double));
            sd3_access(session, LOAD_B, SD3_READ, b + at, sizeof(double));
            sd3_access(session, STORE_C, SD3_WRITE, c + at, sizeof(double));
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
    return 0;
}

static double add_by_strided_loop(sd3_session *session, const void *input)
{
    uint64_t n = *(const uint64_t *)input;
    sd3_begin_loop(session, ROWS);
    for (uint64_t i = 0; i < n; i++) {
        const sd3_stream streams[] = {
            {SD3_READ, LOAD_A, row_address(0, n, i), sizeof(double), sizeof(double)},
            {SD3_READ, LOAD_B, row_address(1, n, i), sizeof(double), sizeof(double)},
            {SD3_WRITE, STORE_C, row_address(2, n, i), sizeof(double), sizeof(double)}};
        sd3_iter(session);
        sd3_submit_strided_loop(session,
                                &(sd3_strided_loop){COLUMNS, COUNT_OF(streams), streams, n, 0});
    }
    sd3_end_loop(session);
    return 0;
}

static struct row session_row(const char *name, struct measurement measured, uint64_t n)
{
    return (struct row){name,
                        {{"ns an access", .value = measured.seconds * 1e9 / (double)(3 * n * n)},
                         {"Extra MB", .value = measured.megabytes}}};
}

static void bench_sessions(uint64_t n)
{
    struct measurement calls = measure_session(SD3_ENGINE_SD3, add_by_access, &n);
    struct row row = session_row("`sd3_access`", calls, n);
    row.cells[0].each_target = 3;
    row.cells[1].each_target = 10;
    print_headings("Adding two 5000×5000 matrices of doubles", &row);
    print_row(&row);

    struct measurement strided = measure_session(SD3_ENGINE_SD3, add_by_strided_loop, &n);
    REQUIRE(strided.digest == calls.digest);
    row = session_row("`sd3_submit_strided_loop`", strided, n);
    print_row(&row);

    if (!settings.large_pairwise)
        return;
    struct measurement pairwise = measure_session(SD3_ENGINE_PAIRWISE, add_by_access, &n);
    REQUIRE(pairwise.digest == calls.digest);
    row = session_row("`sd3_access`, on `pairwise`", pairwise, n);
    print_row(&row);
}

static void bench_program(uint64_t n)
{
    static const char source[] = TESTS_DIRECTORY "/bench/matrix_add.c";
    static const char sd3_cc[] = TOOLS_DIRECTORY "/sd3-cc";
    char order[24];
    snprintf(order, sizeof order, "%u", (unsigned)n);
    run_command(COMMAND("clang-19", "-O2", source, "-o", NATIVE), DISCARD, SCHEDULE_AS_USUAL);
    run_command(COMMAND(sd3_cc, "-O2", source, "-o", TRACED), DISCARD, SCHEDULE_AS_USUAL);
    struct measurement native = measure_command(COMMAND(NATIVE, order), DISCARD);
    struct measurement traced =
        measure_command(COMMAND(sd3_run, "-o", DISCARD, TRACED, order), DISCARD);
    struct row row = {
        "`sd3-run`",
        {{"Native, s", .value = native.seconds},
         {"Wall, s", .value = traced.seconds},
         {"Native, MB", .value = native.megabytes},
         {"Extra MB", .value = traced.megabytes - native.megabytes, .each_target = 32}}};
    print_headings("A program that fills, adds and sums them", &row);
    print_row(&row);
}

void bench_matrix(void)
{
    uint64_t n = settings.smoke ? 100 : 5000;
    bench_sessions(n);
    bench_program(n);
}
