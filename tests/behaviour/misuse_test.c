/* Misuse is a returned error that sticks to its session. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

TestSuite(misuse, .init = start_default_session, .fini = end_session);

/* The call just made was refused, with words, and so is the next. Then starts afresh. */
#define EXPECT_REFUSED(call, status) expect_refused(call, status, #call)

static void expect_refused(sd3_status actual, sd3_status expected, const char *call)
{
    cr_expect_eq(actual, expected, "%s gave %d", call, actual);
    cr_expect_str_not_empty(sd3_session_error(session), "%s", call);
    cr_expect_eq(sd3_access(session, 0, SD3_READ, 0, 1), expected, "%s did not stick", call);
    start_default_session();
}

static sd3_status submit_stream(sd3_stream stream, uint64_t iterations)
{
    return sd3_submit_strided_loop(session, &(sd3_strided_loop){0, 1, &stream, iterations, 0});
}

static void expect_every_call_to_give(sd3_session *target, sd3_status status)
{
    sd3_statistics statistics;
    const sd3_status results[] = {
        sd3_begin_loop(target, 0),
        sd3_iter(target),
        sd3_access(target, 0, SD3_READ, 0, 1),
        sd3_access(target, 0, SD3_READ, 0, 0),
        sd3_end_loop(target),
        sd3_alloc(target, 0, 0, 1),
        sd3_free(target, 0, 1),
        sd3_work(target, 1),
        sd3_report_hazard(target, 0, SD3_HAZARD_UNTRACED),
        sd3_index(target, 0, 1),
        sd3_call(target, 0),
        sd3_return(target, 0, false),
        sd3_cut_short(target),
        sd3_submit(target, &(sd3_event){.size = 1}, 1),
        sd3_submit(target, NULL, 0),
        sd3_submit_strided_loop(target, &(sd3_strided_loop){0}),
        sd3_submit_nest(target, &(sd3_nest){0}),
        sd3_name_site(target, 0, &(sd3_site_info){0}),
        sd3_name_loop(target, 0, &(sd3_loop_info){0}),
        sd3_declare_variable(target, 0, &(sd3_variable_info){.name = "x"}),
        sd3_apply(target, &(sd3_message){.kind = SD3_MESSAGE_SITE}),
        sd3_get_statistics(target, &statistics),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        cr_expect_eq(results[i], status, "call %zu gave %d", i, results[i]);
}

ENGINE_TEST(misuse, the_first_error_sticks_and_what_came_before_stands)
{
    run_shift(0, 0, 1, 100, 1);
    cr_expect_str_empty(sd3_session_error(session));
    cr_expect_eq(sd3_end_loop(session), SD3_E_UNBALANCED);
    char *words = strdup(sd3_session_error(session));
    expect_every_call_to_give(session, SD3_E_UNBALANCED);
    cr_expect_str_eq(sd3_session_error(session), words);
    free(words);

    cr_expect_eq(sd3_take_profile(session, &profile), SD3_E_UNBALANCED);
    cr_assert_not_null(profile);
    cr_expect_not(profile->complete);
    cr_expect_eq(profile->accesses, 200);
    EXPECT_DEPENDENCE(SD3_RAW, 1, 0, 0, CARRIED, BYTES(792, 99), DISTANCE(1, 1));
}

Test(misuse, an_error_inside_a_strided_loop_sticks_too)
{
    sd3_begin_loop(session, 0);
    for (uint64_t i = 0; i < 100; i++) {
        sd3_iter(session);
        sd3_status status = sd3_access(session, 0, SD3_WRITE, UINT64_MAX - 403 + 8 * i, 8);
        cr_assert_eq(status, i < 50 ? SD3_OK : SD3_E_RANGE, "iteration %d", (int)i);
    }
    cr_expect_eq(sd3_take_profile(session, &profile), SD3_E_RANGE);
    cr_expect_eq(profile->accesses, 50);
}

Test(misuse, a_batch_stops_at_its_first_bad_event)
{
    const sd3_event events[] = {
        {SD3_WRITE, 0, 0, 4}, {SD3_READ, 1, 0, 4}, {SD3_ITER, 0, 0, 0}, {SD3_READ, 1, 0, 4}};
    cr_expect_eq(sd3_submit(session, events, 4), SD3_E_UNBALANCED);
    cr_expect_eq(sd3_take_profile(session, &profile), SD3_E_UNBALANCED);
    EXPECT_DEPENDENCE(SD3_RAW, 0, 1, SD3_NO_LOOP, INDEPENDENT, BYTES(4, 1));
}

Test(misuse, loop_events_need_a_loop)
{
    EXPECT_REFUSED(sd3_iter(session), SD3_E_UNBALANCED);
    EXPECT_REFUSED(sd3_end_loop(session), SD3_E_UNBALANCED);
    EXPECT_REFUSED(sd3_report_hazard(session, 0, SD3_HAZARD_EARLY_EXIT), SD3_E_UNBALANCED);
    EXPECT_REFUSED(sd3_index(session, 0, 1), SD3_E_UNBALANCED);
}

Test(misuse, calls_are_checked_though_they_are_not_analyzed)
{
    const sd3_pattern_event varying = {SD3_RETURN, .size_operand = 1};
    cr_expect_eq(sd3_return(session, 0, true), SD3_OK);
    EXPECT_REFUSED(sd3_call(session, SD3_MAX_SITES), SD3_E_LIMIT);
    EXPECT_REFUSED(sd3_submit(session, &(sd3_event){SD3_RETURN, .size = 2}, 1), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_declare_pattern(session, 0, &(sd3_pattern){&varying, 1, 1}), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_name_loop(session, 0, &(sd3_loop_info){.flags = SD3_LOOP_ALL_FLAGS + 1}),
                   SD3_E_ARGUMENT);
}

Test(misuse, a_second_naming_cannot_promise_more_than_the_first)
{
    const uint32_t whole = SD3_LOOP_READ | SD3_LOOP_WHOLE_BODY;
    sd3_name_loop(session, 0, &(sd3_loop_info){.name = "unread"});
    sd3_name_loop(session, 0,
                  &(sd3_loop_info){.flags = whole, .fixed_levels = 1, .affine_levels = 3});
    sd3_name_loop(session, 0,
                  &(sd3_loop_info){.flags = whole | SD3_LOOP_UNCONDITIONAL,
                                   .fixed_levels = 2,
                                   .affine_levels = 2});
    for (uint32_t i = 2; i < 5; i++)
        sd3_name_site(session, 0, &(sd3_site_info){.needed_by = i % 4});
    run_shift(0, 0, 1, 10, 1);
    take_profile();
    const sd3_loop_info *info = &sd3_find_loop(profile, 0)->info;
    cr_expect(info->flags == whole && info->fixed_levels == 1 && info->affine_levels == 2);
    cr_expect_eq(sd3_find_site(profile, 0)->info.needed_by, 2);
}

Test(misuse, a_range_may_end_at_the_top_of_memory_but_not_past_it)
{
    cr_expect_eq(sd3_access(session, 0, SD3_WRITE, UINT64_MAX - 7, 8), SD3_OK);
    cr_expect_eq(submit_stream((sd3_stream){SD3_READ, 0, UINT64_MAX - 799, 8, 8}, 100), SD3_OK);
    cr_expect_eq(submit_stream((sd3_stream){SD3_READ, 0, 792, 8, -8}, 100), SD3_OK);
    EXPECT_REFUSED(sd3_access(session, 0, SD3_WRITE, UINT64_MAX - 7, 9), SD3_E_RANGE);
    EXPECT_REFUSED(sd3_alloc(session, 0, 2, UINT64_MAX), SD3_E_RANGE);
    EXPECT_REFUSED(sd3_free(session, UINT64_MAX, 2), SD3_E_RANGE);
    EXPECT_REFUSED(submit_stream((sd3_stream){SD3_READ, 0, UINT64_MAX - 799, 9, 8}, 100),
                   SD3_E_RANGE);
    EXPECT_REFUSED(submit_stream((sd3_stream){SD3_READ, 0, 792, 8, -8}, 101), SD3_E_RANGE);
    EXPECT_REFUSED(submit_stream((sd3_stream){SD3_READ, 0, 0, 8, INT64_MAX}, 4), SD3_E_RANGE);
}

ENGINE_TEST(misuse, the_greatest_ids_work)
{
    const uint32_t loop = SD3_MAX_LOOPS - 1, load = SD3_MAX_SITES - 1, store = load - 1;
    run_shift(loop, load, store, 100, 1);
    take_profile();
    EXPECT_DEPENDENCE(SD3_RAW, store, load, loop, CARRIED, BYTES(792, 99), DISTANCE(1, 1));
}

Test(misuse, input_past_a_limit_is_refused)
{
    static sd3_stream streams[SD3_MAX_STREAMS + 1];
    static char name[SD3_MAX_TEXT + 2];
    memset(name, 'x', SD3_MAX_TEXT + 1);
    cr_expect_eq(sd3_name_site(session, 0, &(sd3_site_info){.file = name + 1}), SD3_OK);

    EXPECT_REFUSED(sd3_name_site(session, 0, &(sd3_site_info){.file = name}), SD3_E_LIMIT);
    EXPECT_REFUSED(sd3_name_loop(session, SD3_MAX_LOOPS, &(sd3_loop_info){0}), SD3_E_LIMIT);
    EXPECT_REFUSED(sd3_begin_loop(session, SD3_MAX_LOOPS), SD3_E_LIMIT);
    EXPECT_REFUSED(sd3_access(session, SD3_MAX_SITES, SD3_READ, 0, 1), SD3_E_LIMIT);
    EXPECT_REFUSED(sd3_access(session, 0, SD3_READ, 0, SD3_MAX_ACCESS_SIZE + 1), SD3_E_LIMIT);
    EXPECT_REFUSED(submit_stream((sd3_stream){.size = 1}, SD3_MAX_ITERATIONS + 1), SD3_E_LIMIT);
    const sd3_strided_loop wide = {0, SD3_MAX_STREAMS + 1, streams, 1, 0};
    EXPECT_REFUSED(sd3_submit_strided_loop(session, &wide), SD3_E_LIMIT);
}

#define NEST(...)                                                \
    sd3_submit_nest(session,                                     \
                    &(sd3_nest){(sd3_nest_event[]){__VA_ARGS__}, \
                                sizeof((sd3_nest_event[]){__VA_ARGS__}) / sizeof(sd3_nest_event)})

Test(misuse, a_nest_is_one_well_formed_loop)
{
    const sd3_nest_event begin = {SD3_BEGIN}, iter = {SD3_ITER, .size = 4}, end = {SD3_END_LOOP};
    const sd3_nest_event many = {SD3_ITER, .size = UINT64_C(1) << 26};
    const sd3_nest_event falling = {SD3_READ, 0, 16, 8, {-8}};
    cr_expect_eq(NEST(begin, iter, begin, iter, end, end), SD3_OK);
    EXPECT_REFUSED(sd3_submit_nest(session, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(NEST(begin, iter), SD3_E_UNBALANCED);
    EXPECT_REFUSED(NEST(begin, end), SD3_E_UNBALANCED);
    EXPECT_REFUSED(NEST(begin, iter, iter, end), SD3_E_UNBALANCED);
    EXPECT_REFUSED(NEST(begin, iter, end, begin, iter, end), SD3_E_UNBALANCED);
    EXPECT_REFUSED(NEST(begin, iter, {SD3_FREE}, end), SD3_E_ARGUMENT);
    EXPECT_REFUSED(NEST(begin, falling, iter, end), SD3_E_ARGUMENT);
    EXPECT_REFUSED(NEST(begin, iter, falling, end), SD3_E_RANGE);
    EXPECT_REFUSED(NEST(begin, many, begin, many, end, end), SD3_E_LIMIT);
    EXPECT_REFUSED(NEST(begin, begin, begin, begin, begin, begin, begin, begin, begin),
                   SD3_E_LIMIT);
}

Test(misuse, iterations_are_limited_over_all_open_loops)
{
    sd3_begin_loop(session, 1);
    sd3_iter(session);
    EXPECT_REFUSED(submit_stream((sd3_stream){.size = 1}, SD3_MAX_ITERATIONS), SD3_E_LIMIT);
}

ENGINE_TEST(misuse, loops_nest_to_the_limit_and_no_deeper)
{
    sd3_begin_loop(session, 0);
    write_at(0, 0, 1);
    sd3_iter(session);
    for (uint32_t depth = 1; depth < SD3_MAX_DEPTH; depth++)
        sd3_begin_loop(session, 1);
    read_at(1, 0, 1);
    take_profile();
    EXPECT_DEPENDENCE(SD3_RAW, 0, 1, 0, CARRIED, BYTES(1, 1), DISTANCE(1, 1));
    cr_expect_eq(sd3_begin_loop(session, 1), SD3_E_LIMIT);
}

Test(misuse, the_pairwise_engine_refuses_an_access_that_it_cannot_hold)
{
    start_session(SD3_ENGINE_PAIRWISE, 0);
    sd3_access(session, 0, SD3_WRITE, 0, SD3_MAX_ACCESS_SIZE);
    cr_expect_eq(sd3_take_profile(session, &profile), SD3_E_MEMORY);
}

Test(misuse, undefined_values_are_refused)
{
    EXPECT_REFUSED(sd3_access(session, 0, SD3_FREE, 0, 1), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_submit(session, &(sd3_event){.kind = 99}, 1), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_report_hazard(session, 0, SD3_HAZARD_LATE_FREE), SD3_E_ARGUMENT);
    EXPECT_REFUSED(submit_stream((sd3_stream){.kind = SD3_ITER}, 1), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_declare_variable(session, 0, &(sd3_variable_info){0}), SD3_E_ARGUMENT);
}

Test(misuse, bad_options_make_no_session)
{
    sd3_session *made = session;
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the misuse under test. */
    cr_expect_eq(sd3_session_create(&(sd3_options){.engine = 7}, &made), SD3_E_ARGUMENT);
    cr_expect_null(made);
    made = session;
    cr_expect_eq(sd3_session_create(&(sd3_options){.jobs = SD3_MAX_JOBS + 1}, &made), SD3_E_LIMIT);
    cr_expect_null(made);
    cr_expect_eq(sd3_session_create(NULL, NULL), SD3_E_ARGUMENT);
}

Test(misuse, a_null_session_is_refused)
{
    expect_every_call_to_give(NULL, SD3_E_ARGUMENT);
    cr_expect_eq(sd3_take_profile(NULL, &profile), SD3_E_ARGUMENT);
    cr_expect_null(profile);
    cr_expect_not_null(sd3_session_error(NULL));
    sd3_session_destroy(NULL);
    sd3_profile_destroy(NULL);
}

Test(misuse, null_arguments_are_refused)
{
    cr_expect_eq(sd3_submit(session, NULL, 0), SD3_OK);
    EXPECT_REFUSED(sd3_submit(session, NULL, 1), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_submit_strided_loop(session, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_submit_strided_loop(session, &(sd3_strided_loop){.stream_count = 1}),
                   SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_name_site(session, 0, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_name_loop(session, 0, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_declare_variable(session, 0, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_apply(session, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_get_statistics(session, NULL), SD3_E_ARGUMENT);
    EXPECT_REFUSED(sd3_take_profile(session, NULL), SD3_E_ARGUMENT);
}

Test(misuse, an_error_stays_in_its_own_session)
{
    sd3_session *other;
    cr_assert_eq(sd3_session_create(NULL, &other), SD3_OK);
    sd3_begin_loop(session, 0);
    cr_expect_eq(sd3_iter(other), SD3_E_UNBALANCED);
    cr_expect_eq(sd3_iter(session), SD3_OK);
    sd3_session_destroy(other);
}
