/* Jobs far too large to analyze byte by byte give their closed-form answers, in little memory. */
#include "unit.h"

#include <sd3/sd3.h>

#define MANY SD3_MAX_ITERATIONS
#define TERABYTE (UINT64_C(1) << 40)
#define ARRAY_A (UINT64_C(1) << 50)
#define ARRAY_B (UINT64_C(1) << 51)
#define WORD UINT64_C(8)
#define SIDE UINT64_C(2000)

enum {
    OUTER,
    MIDDLE,
    INNER
};
enum {
    STORE,
    LOAD,
    OTHER_STORE,
    OTHER_LOAD
};

#define STRIDED_LOOP(session, loop, iterations, ...)                                           \
    sd3_submit_strided_loop(session,                                                           \
                            &(sd3_strided_loop){loop, COUNT_OF(((sd3_stream[]){__VA_ARGS__})), \
                                                (sd3_stream[]){__VA_ARGS__}, iterations, 0})

/* The whole list of dependences, in any order. */
#define ASSERT_DEPENDENCES(session, ...)                          \
    assert_dependences(session, (struct expected[]){__VA_ARGS__}, \
                       COUNT_OF(((struct expected[]){__VA_ARGS__})))

struct expected {
    sd3_dependence_type type;
    uint32_t source, sink, loop;
    uint64_t bytes, min_distance, max_distance;
};

static sd3_session *start(unsigned jobs)
{
    sd3_session *session;
    REQUIRE(sd3_session_create(&(sd3_options){SD3_ENGINE_SD3, jobs}, &session) == SD3_OK);
    return session;
}

static void assert_found(const sd3_profile *profile, const struct expected *expected)
{
    for (size_t i = 0; i < profile->dependence_count; i++) {
        const sd3_dependence *found = &profile->dependences[i];
        if (found->type == expected->type && found->source == expected->source &&
            found->sink == expected->sink && found->loop == expected->loop &&
            found->carried == (expected->min_distance > 0)) {
            assert_int_equal(found->bytes, expected->bytes);
            assert_int_equal(found->min_distance, expected->min_distance);
            assert_int_equal(found->max_distance, expected->max_distance);
            return;
        }
    }
    fail_msg("no dependence of type %d from site %u to %u", expected->type, expected->source,
             expected->sink);
}

static void assert_dependences(sd3_session *session, const struct expected *expected, size_t count)
{
    sd3_profile *profile;
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    for (size_t i = 0; i < count; i++)
        assert_found(profile, &expected[i]);
    assert_int_equal(profile->dependence_count, count);
    sd3_profile_destroy(profile);
}

static void finish_within(sd3_session *session, uint64_t runs, uint64_t point_lines)
{
    sd3_statistics statistics;
    assert_int_equal(sd3_get_statistics(session, &statistics), SD3_OK);
    assert_in_range(statistics.runs, 0, runs);
    assert_in_range(statistics.point_lines, 0, point_lines);
    sd3_session_destroy(session);
}

TEST(a_recurrence_beside_a_sum)
{
    sd3_session *session = start(2);
    STRIDED_LOOP(session, INNER, MANY, {SD3_READ, LOAD, ARRAY_A, WORD, WORD},
                 {SD3_WRITE, STORE, ARRAY_A + 3 * WORD, WORD, WORD},
                 {SD3_READ, OTHER_LOAD, ARRAY_B, WORD, 0},
                 {SD3_WRITE, OTHER_STORE, ARRAY_B, WORD, 0});
    ASSERT_DEPENDENCES(session, {SD3_RAW, STORE, LOAD, INNER, (MANY - 3) * WORD, 3, 3},
                       {SD3_RAW, OTHER_STORE, OTHER_LOAD, INNER, (MANY - 1) * WORD, 1, 1},
                       {SD3_WAW, OTHER_STORE, OTHER_STORE, INNER, (MANY - 1) * WORD, 1, 1},
                       {SD3_WAR, OTHER_LOAD, OTHER_STORE, INNER, MANY * WORD, 0, 0});
    finish_within(session, 4, 0);
}

TEST(a_reversal_that_ends_at_the_last_address)
{
    sd3_session *session = start(1);
    STRIDED_LOOP(session, INNER, MANY, {SD3_READ, LOAD, -WORD, WORD, -(int64_t)WORD},
                 {SD3_WRITE, STORE, -MANY * WORD, WORD, WORD});
    ASSERT_DEPENDENCES(session, {SD3_RAW, STORE, LOAD, INNER, MANY / 2 * WORD, 1, MANY - 1},
                       {SD3_WAR, LOAD, STORE, INNER, MANY / 2 * WORD, 1, MANY - 1});
    finish_within(session, 2, 0);
}

TEST(steps_of_two_and_three)
{
    sd3_session *session = start(1);
    STRIDED_LOOP(session, INNER, MANY, {SD3_WRITE, STORE, ARRAY_A, WORD, 3 * WORD},
                 {SD3_READ, LOAD, ARRAY_A, WORD, 2 * WORD});
    uint64_t meetings = (MANY - 1) / 3;
    ASSERT_DEPENDENCES(session, {SD3_RAW, STORE, LOAD, INNER, WORD, 0, 0},
                       {SD3_RAW, STORE, LOAD, INNER, meetings * WORD, 1, meetings});
    finish_within(session, 16, 0);
}

TEST(a_pivot_inside_the_swept_array)
{
    const uint64_t pivot = MANY / 3;
    sd3_session *session = start(1);
    STRIDED_LOOP(session, INNER, MANY, {SD3_READ, LOAD, ARRAY_A + pivot * WORD, WORD, 0},
                 {SD3_WRITE, STORE, ARRAY_A, WORD, WORD});
    ASSERT_DEPENDENCES(
        session, {SD3_WAR, LOAD, STORE, INNER, WORD, 0, 0},
        {SD3_WAR, LOAD, STORE, INNER, WORD, 1, 1},
        {SD3_RAW, STORE, LOAD, INNER, (MANY - 1 - pivot) * WORD, 1, MANY - 1 - pivot});
    finish_within(session, 64, 1);
}

TEST(a_sliding_window)
{
    sd3_session *session = start(1);
    STRIDED_LOOP(session, INNER, MANY, {SD3_WRITE, STORE, ARRAY_A, 20, WORD});
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, STORE, INNER, (MANY - 1) * (20 - WORD), 1, 1});
    finish_within(session, 16, 0);
}

TEST(a_wide_buffer_in_every_iteration)
{
    sd3_session *session = start(1);
    STRIDED_LOOP(session, INNER, MANY, {SD3_WRITE, STORE, ARRAY_A, 4096, 0},
                 {SD3_READ, LOAD, ARRAY_B, WORD, WORD});
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, STORE, INNER, (MANY - 1) * 4096, 1, 1});
    finish_within(session, 2, 0);
}

TEST(more_iterations_than_the_clock_has_ticks)
{
    const uint64_t rounds = 20, iterations = MANY - rounds;
    sd3_session *session = start(2);
    sd3_begin_loop(session, OUTER);
    sd3_access(session, OTHER_STORE, SD3_WRITE, ARRAY_B, WORD);
    for (uint64_t round = 0; round < rounds; round++) {
        sd3_iter(session);
        STRIDED_LOOP(session, INNER, iterations, {SD3_WRITE, STORE, ARRAY_A, WORD, 0},
                     {SD3_READ, LOAD, ARRAY_B, WORD, 0});
    }
    sd3_end_loop(session);
    ASSERT_DEPENDENCES(session,
                       {SD3_WAW, STORE, STORE, INNER, rounds * (iterations - 1) * WORD, 1, 1},
                       {SD3_WAW, STORE, STORE, OUTER, (rounds - 1) * WORD, 1, 1},
                       {SD3_RAW, OTHER_STORE, LOAD, OUTER, rounds * iterations * WORD, 1, rounds});
    finish_within(session, 2, 1);
}

/* 64 streams of 128 bytes make 2^53 bytes of one dependence in each loop. */
static sd3_status repeat_fixed_writes(unsigned loops)
{
    sd3_stream streams[64];
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        streams[i] = (sd3_stream){SD3_WRITE, STORE, ARRAY_A + i * 128, 128, 0};
    sd3_session *session = start(1);
    while (loops--)
        sd3_submit_strided_loop(session,
                                &(sd3_strided_loop){INNER, COUNT_OF(streams), streams, MANY, 0});
    sd3_profile *profile;
    sd3_status status = sd3_take_profile(session, &profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return status;
}

TEST(a_count_of_bytes_never_wraps)
{
    assert_int_equal(repeat_fixed_writes(2048), SD3_OK);
    assert_int_equal(repeat_fixed_writes(2049), SD3_E_LIMIT);
}

TEST(the_whole_address_space_is_one_byte_too_many)
{
    const int64_t size = UINT64_MAX / MANY + 1;
    sd3_session *session = start(1);
    assert_int_equal(STRIDED_LOOP(session, INNER, MANY, {SD3_WRITE, STORE, 0, size, size}), SD3_OK);
    assert_int_equal(STRIDED_LOOP(session, INNER, MANY, {SD3_READ, LOAD, 0, size, size}),
                     SD3_E_LIMIT);
    sd3_session_destroy(session);
}

TEST(terabytes_around_a_point_and_a_hole)
{
    sd3_session *session = start(1);
    sd3_access(session, STORE, SD3_WRITE, ARRAY_A, 4 * TERABYTE);
    sd3_access(session, OTHER_STORE, SD3_WRITE, ARRAY_A + 12345, 1);
    sd3_free(session, ARRAY_A + TERABYTE, TERABYTE);
    sd3_access(session, LOAD, SD3_READ, ARRAY_A - TERABYTE, 8 * TERABYTE);
    sd3_free(session, 0, UINT64_MAX);
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, OTHER_STORE, SD3_NO_LOOP, 1, 0, 0},
                       {SD3_RAW, OTHER_STORE, LOAD, SD3_NO_LOOP, 1, 0, 0},
                       {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, 3 * TERABYTE - 1, 0, 0});
    finish_within(session, 0, 0);
}

/* Access by access, so that the strides have to be found. */
static void sweep_matrix(sd3_session *session, uint32_t site, sd3_event_kind kind,
                         uint64_t outer_step, uint64_t inner_step)
{
    sd3_begin_loop(session, MIDDLE);
    for (uint64_t i = 0; i < SIDE; i++) {
        sd3_iter(session);
        sd3_begin_loop(session, INNER);
        for (uint64_t k = 0; k < SIDE; k++) {
            sd3_iter(session);
            sd3_access(session, site, kind, ARRAY_A + i * outer_step + k * inner_step, WORD);
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
}

TEST(a_matrix_by_rows_then_by_columns)
{
    sd3_session *session = start(1);
    sweep_matrix(session, STORE, SD3_WRITE, SIDE * WORD, WORD);
    sweep_matrix(session, LOAD, SD3_READ, WORD, SIDE * WORD);
    sweep_matrix(session, OTHER_STORE, SD3_WRITE, SIDE * WORD, WORD);
    ASSERT_DEPENDENCES(session, {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, SIDE * SIDE * WORD, 0, 0},
                       {SD3_WAR, LOAD, OTHER_STORE, SD3_NO_LOOP, SIDE * SIDE * WORD, 0, 0},
                       {SD3_WAW, STORE, OTHER_STORE, SD3_NO_LOOP, SIDE * SIDE * WORD, 0, 0});
    finish_within(session, SIDE, 0);
}

/* Each inner element of `to` is made from its four neighbours in `from`. */
static void relax(sd3_session *session, uint64_t from, uint64_t to)
{
    const uint64_t row = SIDE * WORD;
    sd3_begin_loop(session, MIDDLE);
    for (uint64_t at = row + WORD; at < (SIDE - 1) * row; at += row) {
        sd3_iter(session);
        STRIDED_LOOP(session, INNER, SIDE - 2, {SD3_READ, LOAD, from + at - row, WORD, WORD},
                     {SD3_READ, LOAD, from + at - WORD, WORD, WORD},
                     {SD3_READ, LOAD, from + at + WORD, WORD, WORD},
                     {SD3_READ, LOAD, from + at + row, WORD, WORD},
                     {SD3_WRITE, STORE, to + at, WORD, WORD});
    }
    sd3_end_loop(session);
}

/* Each pass blurs A into B with a 3x3 window. */
TEST(a_small_window_in_one_nest)
{
    const uint64_t passes = UINT64_C(1) << 20, inner = SIDE - 2, first = (SIDE + 1) * WORD;
    const int64_t row = SIDE * WORD;
    const sd3_nest_event end = {SD3_END_LOOP};
    const sd3_nest_event events[] = {{SD3_BEGIN, OUTER},
                                     {SD3_ITER, .size = passes},
                                     {SD3_BEGIN, MIDDLE},
                                     {SD3_ITER, .size = inner},
                                     {SD3_BEGIN, INNER},
                                     {SD3_ITER, .size = inner},
                                     {SD3_BEGIN, INNER + 1},
                                     {SD3_ITER, .size = 3},
                                     {SD3_BEGIN, INNER + 2},
                                     {SD3_ITER, .size = 3},
                                     {SD3_READ, LOAD, ARRAY_A, WORD, {0, row, WORD, row, WORD}},
                                     end,
                                     end,
                                     {SD3_WRITE, STORE, ARRAY_B + first, WORD, {0, row, WORD}},
                                     end,
                                     end,
                                     end};
    sd3_session *session = start(1);
    sd3_access(session, OTHER_STORE, SD3_WRITE, ARRAY_A, SIDE * SIDE * WORD);
    sd3_submit_nest(session, &(sd3_nest){events, COUNT_OF(events)});
    ASSERT_DEPENDENCES(
        session, {SD3_RAW, OTHER_STORE, LOAD, SD3_NO_LOOP, passes * 9 * inner * inner * WORD, 0, 0},
        {SD3_WAW, STORE, STORE, OUTER, (passes - 1) * inner * inner * WORD, 1, 1});
    finish_within(session, 30, 0);
}

/* Column j of the lower triangle updates the rest of a vector, once its pivot has been read. */
TEST(a_triangle_by_columns_stays_out_of_the_point_table)
{
    const int64_t row = SIDE * WORD;
    sd3_session *session = start(1);
    sweep_matrix(session, STORE, SD3_WRITE, SIDE * WORD, WORD);
    sd3_begin_loop(session, OUTER);
    for (uint64_t j = 0; j < SIDE; j++) {
        uint64_t pivot = ARRAY_A + j * (SIDE + 1) * WORD;
        sd3_iter(session);
        sd3_access(session, OTHER_LOAD, SD3_READ, pivot, WORD);
        STRIDED_LOOP(session, INNER, SIDE - 1 - j, {SD3_READ, LOAD, pivot + SIDE * WORD, WORD, row},
                     {SD3_WRITE, OTHER_STORE, ARRAY_B + (j + 1) * WORD, WORD, WORD});
    }
    sd3_end_loop(session);
    ASSERT_DEPENDENCES(
        session, {SD3_RAW, STORE, OTHER_LOAD, SD3_NO_LOOP, SIDE * WORD, 0, 0},
        {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, SIDE * (SIDE - 1) / 2 * WORD, 0, 0},
        {SD3_WAW, OTHER_STORE, OTHER_STORE, OUTER, (SIDE - 1) * (SIDE - 2) / 2 * WORD, 1, 1});
    finish_within(session, 4 * SIDE, 0);
}

TEST(a_stencil_over_time_steps)
{
    const uint64_t steps = 10, inner = SIDE - 2;
    sd3_session *session = start(1);
    sd3_begin_loop(session, OUTER);
    for (uint64_t step = 0; step < steps; step++) {
        sd3_iter(session);
        relax(session, step % 2 ? ARRAY_B : ARRAY_A, step % 2 ? ARRAY_A : ARRAY_B);
    }
    sd3_end_loop(session);
    ASSERT_DEPENDENCES(
        session, {SD3_RAW, STORE, LOAD, OUTER, (steps - 1) * 4 * inner * (inner - 1) * WORD, 1, 1},
        {SD3_WAR, LOAD, STORE, OUTER, (steps - 1) * inner * inner * WORD, 1, 1},
        {SD3_WAW, STORE, STORE, OUTER, (steps - 2) * inner * inner * WORD, 2, 2});
    finish_within(session, 16 * SIDE, 0);
}

TEST(loops_nested_to_the_limit)
{
    const uint64_t depth = SD3_MAX_DEPTH;
    sd3_session *session = start(1);
    for (uint64_t level = 0; level < depth; level++) {
        sd3_begin_loop(session, OUTER);
        sd3_access(session, STORE, SD3_WRITE, ARRAY_A, WORD);
        sd3_access(session, OTHER_STORE, SD3_WRITE, ARRAY_B, TERABYTE);
        sd3_iter(session);
    }
    for (uint64_t level = 0; level < depth; level++) {
        sd3_end_loop(session);
        sd3_access(session, LOAD, SD3_READ, ARRAY_A, WORD);
    }
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, STORE, OUTER, (depth - 1) * WORD, 1, 1},
                       {SD3_WAW, OTHER_STORE, OTHER_STORE, OUTER, (depth - 1) * TERABYTE, 1, 1},
                       {SD3_RAW, STORE, LOAD, OUTER, (depth - 1) * WORD, 0, 0},
                       {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, WORD, 0, 0});
    finish_within(session, 2, 1);
}

TEST(a_block_read_at_every_level_of_a_recursion)
{
    const uint64_t depth = SD3_MAX_DEPTH, block = 4096;
    sd3_session *session = start(1);
    for (uint64_t level = 0; level < depth; level++) {
        sd3_begin_loop(session, OUTER);
        sd3_access(session, LOAD, SD3_READ, ARRAY_A, block);
    }
    sd3_access(session, STORE, SD3_WRITE, ARRAY_A, block);
    ASSERT_DEPENDENCES(session, {SD3_WAR, LOAD, STORE, OUTER, depth * block, 0, 0});
    finish_within(session, 1, 0);
}

/* Twice, with as many streams as a loop may have. Stream i starts `spacing` after stream i - 1. */
static sd3_session *write_every_stream(sd3_stream first, uint64_t spacing, uint64_t iterations)
{
    sd3_stream *streams = allocate_zeroed(SD3_MAX_STREAMS, sizeof *streams);
    for (size_t i = 0; i < SD3_MAX_STREAMS; i++, first.address += spacing)
        streams[i] = first;
    sd3_session *session = start(1);
    for (int round = 0; round < 2; round++)
        sd3_submit_strided_loop(
            session, &(sd3_strided_loop){INNER, SD3_MAX_STREAMS, streams, iterations, 0});
    free(streams);
    return session;
}

TEST(thousands_of_fields_in_an_array_of_structs)
{
    const int64_t step = SD3_MAX_STREAMS * WORD;
    sd3_session *session =
        write_every_stream((sd3_stream){SD3_WRITE, STORE, ARRAY_A, WORD, step}, WORD, MANY);
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, STORE, SD3_NO_LOOP, MANY * step, 0, 0});
    finish_within(session, UINT64_C(2) * SD3_MAX_STREAMS, 0);
}

TEST(thousands_of_fields_in_a_few_structs)
{
    const int64_t step = SD3_MAX_STREAMS * WORD, structs = 40;
    sd3_session *session =
        write_every_stream((sd3_stream){SD3_WRITE, STORE, ARRAY_A, WORD, step}, WORD, structs);
    ASSERT_DEPENDENCES(session, {SD3_WAW, STORE, STORE, SD3_NO_LOOP, structs * step, 0, 0});
    finish_within(session, UINT64_C(2) * SD3_MAX_STREAMS, structs * step / 64);
}

TEST(columns_crossed_by_small_frees)
{
    const uint64_t columns = 500, rows = UINT64_C(1) << 30, frees = 100;
    sd3_session *session = start(1);
    sd3_begin_loop(session, OUTER);
    for (uint64_t column = 0; column < columns; column++) {
        sd3_iter(session);
        STRIDED_LOOP(session, INNER, rows,
                     {SD3_WRITE, STORE, ARRAY_A + column * WORD, WORD, (int64_t)(columns * WORD)});
    }
    sd3_end_loop(session);
    for (uint64_t i = 0; i < frees; i++)
        sd3_free(session, ARRAY_A + i * 1000 * WORD, WORD);
    sd3_access(session, LOAD, SD3_READ, ARRAY_A, rows * columns * WORD);
    ASSERT_DEPENDENCES(session,
                       {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, (rows * columns - frees) * WORD, 0, 0});
    finish_within(session, 2 * columns, 200 * frees);
}

TEST(short_columns_of_a_wide_matrix_of_points)
{
    const uint64_t rows = 16, columns = 40000, line = 64;
    sd3_session *session = start(1);
    for (uint64_t i = 0; i < rows * columns; i++)
        sd3_access(session, STORE, SD3_WRITE, ARRAY_A + i * line, line);
    for (uint64_t column = 0; column < columns; column++)
        STRIDED_LOOP(session, INNER, rows,
                     {SD3_READ, LOAD, ARRAY_A + column * line, line, (int64_t)(columns * line)});
    ASSERT_DEPENDENCES(session, {SD3_RAW, STORE, LOAD, SD3_NO_LOOP, rows * columns * line, 0, 0});
    finish_within(session, 0, rows * columns);
}

/* An argument names the one test to run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recurrence_beside_a_sum),
        cmocka_unit_test(a_reversal_that_ends_at_the_last_address),
        cmocka_unit_test(steps_of_two_and_three),
        cmocka_unit_test(a_pivot_inside_the_swept_array),
        cmocka_unit_test(a_sliding_window),
        cmocka_unit_test(a_wide_buffer_in_every_iteration),
        cmocka_unit_test(more_iterations_than_the_clock_has_ticks),
        cmocka_unit_test(a_count_of_bytes_never_wraps),
        cmocka_unit_test(the_whole_address_space_is_one_byte_too_many),
        cmocka_unit_test(terabytes_around_a_point_and_a_hole),
        cmocka_unit_test(a_matrix_by_rows_then_by_columns),
        cmocka_unit_test(a_small_window_in_one_nest),
        cmocka_unit_test(a_triangle_by_columns_stays_out_of_the_point_table),
        cmocka_unit_test(a_stencil_over_time_steps),
        cmocka_unit_test(loops_nested_to_the_limit),
        cmocka_unit_test(a_block_read_at_every_level_of_a_recursion),
        cmocka_unit_test(thousands_of_fields_in_an_array_of_structs),
        cmocka_unit_test(thousands_of_fields_in_a_few_structs),
        cmocka_unit_test(columns_crossed_by_small_frees),
        cmocka_unit_test(short_columns_of_a_wide_matrix_of_points)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
