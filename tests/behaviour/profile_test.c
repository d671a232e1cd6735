/* What a profile says, and how it is asked. */
#include "fixture.h"

enum {
    LOOP,
    INNER
};
enum {
    LOAD,
    STORE,
    OTHER
};

TestSuite(profile, .init = start_default_session, .fini = end_session);

static void begin_and_iterate(uint32_t loop, int trips)
{
    sd3_begin_loop(session, loop);
    while (trips--)
        sd3_iter(session);
}

ENGINE_TEST(profile, of_nothing_is_empty_and_complete)
{
    read_at(LOAD, UINT64_MAX, 0);
    take_profile();
    cr_expect(profile->complete);
    cr_expect_eq(profile->site_count + profile->loop_count + profile->dependence_count, 0);
    cr_expect_eq(profile->accesses, 0);
    cr_expect_null(sd3_find_site(profile, LOAD));
    cr_expect_null(sd3_find_loop(profile, LOOP));
    cr_expect_null(sd3_find_independent(profile, SD3_NO_LOOP, SD3_RAW, STORE, LOAD));
}

ENGINE_TEST(profile, a_query_must_match_in_every_part)
{
    run_shift(LOOP, LOAD, STORE, 100, 3);
    take_profile();
    EXPECT_DEPENDENCE(SD3_RAW, STORE, LOAD, LOOP, CARRIED, BYTES(776, 97), DISTANCE(3, 3));
    cr_expect_null(sd3_find_carried(profile, INNER, SD3_RAW, STORE, LOAD));
    cr_expect_null(sd3_find_carried(profile, LOOP, SD3_WAR, STORE, LOAD));
    cr_expect_null(sd3_find_carried(profile, LOOP, SD3_RAW, OTHER, LOAD));
    cr_expect_null(sd3_find_carried(profile, LOOP, SD3_RAW, STORE, OTHER));
    cr_expect_null(sd3_find_carried(profile, SD3_NO_LOOP, SD3_RAW, STORE, LOAD));
    cr_expect_null(sd3_find_independent(profile, LOOP, SD3_RAW, STORE, LOAD));
}

ENGINE_TEST(profile, can_be_taken_in_mid_run)
{
    begin_and_iterate(LOOP, 2);
    write_at(STORE, 0, 4);
    take_profile();
    cr_expect_not(profile->complete);
    cr_expect_eq(verdict_of(LOOP), SD3_UNKNOWN);

    sd3_iter(session);
    read_at(LOAD, 0, 4);
    for (int again = 0; again < 2; again++) {
        take_profile();
        EXPECT_DEPENDENCE(SD3_RAW, STORE, LOAD, LOOP, CARRIED, BYTES(4, 1), DISTANCE(1, 1));
        cr_expect_eq(verdict_of(LOOP), SD3_SERIAL);
    }
    sd3_end_loop(session);
    take_profile();
    cr_expect(profile->complete);
    EXPECT_DEPENDENCE(SD3_RAW, STORE, LOAD, LOOP, CARRIED, BYTES(4, 1), DISTANCE(1, 1));
}

Test(profile, outlives_its_session_and_the_names_that_it_was_given)
{
    char name[] = "first";
    sd3_name_site(session, LOAD, &(sd3_site_info){.name = "replaced", .line = 1});
    sd3_name_site(session, LOAD, &(sd3_site_info){.name = name, .column = 9});
    run_shift(LOOP, LOAD, STORE, 2, 0);
    sd3_name_loop(session, LOOP, &(sd3_loop_info){.file = name, .line = 12});
    name[0] = 'w';
    take_profile();
    sd3_session_destroy(session);
    session = NULL;

    const sd3_site_info *site = &sd3_find_site(profile, LOAD)->info;
    cr_expect_str_eq(site->name, "first");
    cr_expect(site->line == 0 && site->column == 9);
    cr_expect_str_eq(sd3_find_loop(profile, LOOP)->info.file, "first");
    cr_expect_null(sd3_find_site(profile, STORE)->info.name);
}

Test(profile, a_loop_is_parallel_only_if_enough_was_seen)
{
    run_shift(LOOP, LOAD, STORE, 1, 0);
    run_shift(LOOP, LOAD, STORE, 1, 0);
    run_shift(INNER, LOAD, STORE, 2, 0);
    take_profile();
    cr_expect_eq(verdict_of(LOOP), SD3_UNKNOWN);
    cr_expect_eq(verdict_of(INNER), SD3_PARALLEL);

    sd3_cut_short(session);
    take_profile();
    cr_expect_not(profile->complete);
    cr_expect_eq(verdict_of(INNER), SD3_UNKNOWN);
}

Test(profile, each_hazard_reaches_the_loops_that_it_concerns)
{
    static const struct {
        sd3_hazard_kind kind;
        sd3_verdict outer, inner;
    } cases[] = {{SD3_HAZARD_EARLY_EXIT, SD3_PARALLEL, SD3_SERIAL},
                 {SD3_HAZARD_ORDERED_IO, SD3_SERIAL, SD3_SERIAL},
                 {SD3_HAZARD_HIDDEN_STATE, SD3_SERIAL, SD3_SERIAL},
                 {SD3_HAZARD_UNTRACED, SD3_UNKNOWN, SD3_UNKNOWN},
                 {SD3_HAZARD_THREAD_LOCAL, SD3_UNKNOWN, SD3_UNKNOWN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start_default_session();
        begin_and_iterate(LOOP, 2);
        begin_and_iterate(INNER, 2);
        sd3_report_hazard(session, OTHER, cases[i].kind);
        sd3_end_loop(session);
        sd3_end_loop(session);
        take_profile();
        cr_expect_eq(verdict_of(LOOP), cases[i].outer, "%s", sd3_hazard_name(cases[i].kind));
        cr_expect_eq(verdict_of(INNER), cases[i].inner, "%s", sd3_hazard_name(cases[i].kind));
    }
}

ENGINE_TEST(profile, a_buffer_freed_in_its_own_iteration_carries_nothing)
{
    sd3_begin_loop(session, LOOP);
    for (int i = 0; i < 3; i++) {
        sd3_iter(session);
        write_at(STORE, 0x1000, 64);
        sd3_free(session, 0x1000, 64);
    }
    sd3_end_loop(session);
    take_profile();
    cr_expect_eq(profile->dependence_count, 0);
    cr_expect_eq(verdict_of(LOOP), SD3_PARALLEL);
}

ENGINE_TEST(profile, a_late_free_is_serial_but_an_allocation_is_not)
{
    for (uint32_t loop = LOOP; loop <= INNER; loop++) {
        begin_and_iterate(loop, 1);
        read_at(LOAD, UINT64_MAX, 1);
        sd3_iter(session);
        if (loop == LOOP)
            sd3_free(session, 1, UINT64_MAX);
        else
            sd3_alloc(session, OTHER, 1, UINT64_MAX);
        write_at(STORE, UINT64_MAX, 1);
        sd3_free(session, UINT64_MAX, 1);
        sd3_end_loop(session);
    }
    take_profile();
    cr_expect_eq(profile->dependence_count, 0);
    cr_expect_eq(verdict_of(INNER), SD3_PARALLEL);
    const sd3_loop *loop = sd3_find_loop(profile, LOOP);
    cr_expect_eq(loop->verdict, SD3_SERIAL);
    cr_assert_eq(loop->hazard_count, 1);
    cr_expect(loop->hazards[0].kind == SD3_HAZARD_LATE_FREE && loop->hazards[0].site == LOAD);
}

Test(profile, work_includes_inner_loops_and_counts_recursion_once)
{
    sd3_work(session, 1);
    begin_and_iterate(LOOP, 1);
    sd3_work(session, 10);
    begin_and_iterate(INNER, 1);
    begin_and_iterate(LOOP, 3);
    sd3_work(session, 100);
    for (int open = 3; open; open--)
        sd3_end_loop(session);
    take_profile();

    const sd3_loop *loop = sd3_find_loop(profile, LOOP);
    cr_expect_eq(profile->work, 111);
    cr_expect_eq(loop->work, 110);
    cr_expect_eq(sd3_find_loop(profile, INNER)->work, 100);
    cr_expect(loop->invocations == 2 && loop->iterations == 4 && loop->most_iterations == 3);
}

Test(profile, a_variable_in_a_register_counts_towards_the_verdict)
{
    static const struct {
        sd3_variable_role role;
        sd3_verdict verdict;
    } cases[] = {{SD3_ROLE_COUNTER, SD3_PARALLEL},
                 {SD3_ROLE_UNKNOWN, SD3_UNKNOWN},
                 {SD3_ROLE_RECURRENCE, SD3_SERIAL}};
    for (uint32_t loop = 0; loop < sizeof cases / sizeof *cases; loop++) {
        run_shift(loop, LOAD, STORE, 2, 0);
        sd3_declare_variable(session, loop,
                             &(sd3_variable_info){.name = "x", .role = cases[loop].role});
        take_profile();
        cr_expect_eq(verdict_of(loop), cases[loop].verdict, "%s", sd3_role_name(cases[loop].role));
    }
}

/* Access by access, this would take hours and terabytes. */
Test(profile, a_strided_loop_of_a_trillion_iterations_is_exact, .timeout = 10)
{
    const uint64_t trips = SD3_MAX_ITERATIONS, met = trips - 5;
    const sd3_stream streams[] = {{SD3_READ, LOAD, 0, 8, 8}, {SD3_WRITE, STORE, 40, 8, 8}};
    sd3_submit_strided_loop(session, &(sd3_strided_loop){LOOP, 2, streams, trips, 0});
    take_profile();
    cr_expect_eq(profile->dependence_count, 1);
    EXPECT_DEPENDENCE(SD3_RAW, STORE, LOAD, LOOP, CARRIED, BYTES(8 * met, met), DISTANCE(5, 5));
}

Test(profile, sweeps_through_sd3_access_stay_compressed)
{
    const uint64_t trips = 200000;
    run_shift(LOOP, LOAD, STORE, trips, 1);
    sd3_statistics statistics;
    cr_assert_eq(sd3_get_statistics(session, &statistics), SD3_OK);
    cr_expect_gt(statistics.strided_bytes, 15 * trips);
    cr_expect_lt(statistics.runs + statistics.point_lines, 100);
}
