/* Threads are analyzed apart: however their events interleave, the profile is the sum of theirs. */
#include "unit.h"

#include "support/feed.h"
#include "support/oracle.h"
#include "support/profile_text.h"
#include "support/scenario.h"
#include "support/states_oracle.h"

#include <string.h>

enum {
    THREADS = 3,
    DEFAULT_COUNT = 12
};

static const uint32_t thread_ids[THREADS] = {0, 5, 2};

struct program {
    event_list threads[THREADS];
    event_list interleaved;
};

static void append(event_list *events, const sd3_event *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE(ARRAY_PUSH(*events, items[i]));
}

/* Two of the threads run one scenario, so that they share their addresses, sites and loops. */
static struct program make_program(uint64_t seed)
{
    struct program program = {0};
    struct random random = {seed};
    size_t done[THREADS] = {0}, left = 0;
    for (size_t i = 0; i < THREADS; i++) {
        program.threads[i] = scenario_generate((seed + i / 2) % STYLE_LONG, seed + i / 2);
        scenario_add_variables(&program.threads[i], seed + i);
        left += program.threads[i].count;
    }
    while (left) {
        size_t i = random_below(&random, THREADS);
        const event_list *events = &program.threads[i];
        size_t count = min_u64(events->count - done[i], RANDOM_PICK(&random, 0, 1, 3, 50, 1000));
        add_event(&program.interleaved, SD3_THREAD, thread_ids[i], 0, 0);
        append(&program.interleaved, events->items + done[i], count);
        done[i] += count;
        left -= count;
        if (done[i] == events->count && random_one_in(&random, 2))
            add_event(&program.interleaved, SD3_THREAD_END, 0, 0, 0);
    }
    return program;
}

static void free_program(struct program *program)
{
    for (size_t i = 0; i < THREADS; i++)
        free(program->threads[i].items);
    free(program->interleaved.items);
}

/* One after another, with all memory forgotten in between, threads give the sum
   of their profiles. */
static event_list in_sequence(const struct program *program, sd3_ref only_thread)
{
    event_list events = {0};
    for (size_t i = 0; i < THREADS; i++) {
        const event_list *thread = &program->threads[i];
        if (!only_thread || only_thread == SD3_REF(thread_ids[i]))
            append(&events, thread->items, thread->count);
        else if (thread->items[thread->count - 1].kind == SD3_CUT_SHORT)
            add_event(&events, SD3_CUT_SHORT, 0, 0, 0);
        add_event(&events, SD3_FREE, 0, 0, UINT64_MAX);
        add_event(&events, SD3_FREE, 0, UINT64_MAX, 1);
    }
    return events;
}

static sd3_profile *analyze(const sd3_event *events, size_t count, sd3_options options,
                            enum feed feed)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    scenario_name_variables(session);
    feed_events(session, feed, events, count);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

static void expect_same(const sd3_profile *expected, const sd3_profile *actual,
                        char *(*text_of)(const sd3_profile *), uint64_t seed)
{
    char *wanted = text_of(expected), *found = text_of(actual);
    if (strcmp(wanted, found) != 0) {
        print_first_difference(stderr, wanted, found);
        fail_msg("SD3_TEST_SEED=%llu SD3_TEST_COUNT=1", (unsigned long long)seed);
    }
    free(wanted);
    free(found);
}

static void check_program(const struct program *program, sd3_ref only_thread, uint64_t seed)
{
    const sd3_options setups[] = {{SD3_ENGINE_PAIRWISE, 1, only_thread},
                                  {SD3_ENGINE_SD3, 1, only_thread},
                                  {SD3_ENGINE_SD3, 2, only_thread, .states = true}};
    event_list sequence = in_sequence(program, only_thread);
    struct oracle *oracle = oracle_create();
    for (size_t i = 0; i < sequence.count; i++)
        oracle_apply(oracle, &sequence.items[i]);
    sd3_profile *states =
        analyze(sequence.items, sequence.count, (sd3_options){.states = true}, FEED_BATCHES);

    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        sd3_profile *profile = analyze(program->interleaved.items, program->interleaved.count,
                                       setups[i], (seed + i) % FEED_COUNT);
        expect_same(oracle_profile(oracle), profile, profile_text, seed);
        if (setups[i].states)
            expect_same(states, profile, footprints_text, seed);
        assert_int_equal(profile->threads, only_thread ? 1 : THREADS);
        sd3_profile_destroy(profile);
    }
    sd3_profile_destroy(states);
    oracle_destroy(oracle);
    free(sequence.items);
}

TEST(interleaved_threads_add_up_and_one_can_be_picked)
{
    uint64_t first = first_seed();
    uint64_t count = case_count(DEFAULT_COUNT);
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct program program = make_program(seed);
        check_program(&program, 0, seed);
        check_program(&program, SD3_REF(thread_ids[seed / FEED_COUNT % THREADS]), seed);
        free_program(&program);
    }
}

TEST(a_thread_that_ends_has_no_past_and_its_open_loops_are_incomplete)
{
    const sd3_event events[] = {{SD3_THREAD, 1},     {SD3_BEGIN, 0},       {SD3_ITER},
                                {SD3_ITER},          {SD3_WRITE, 0, 0, 8}, {SD3_THREAD_END},
                                {SD3_READ, 1, 0, 8}, {SD3_THREAD, 0},      {SD3_BEGIN, 0},
                                {SD3_END_LOOP}};
    for (sd3_engine engine = 0; engine <= SD3_ENGINE_PAIRWISE; engine++) {
        sd3_profile *profile = analyze(events, COUNT_OF(events),
                                       (sd3_options){.engine = engine, .states = true}, FEED_CALLS);
        assert_false(profile->complete);
        assert_int_equal(profile->dependence_count, 0);
        assert_int_equal(profile->loops[0].verdict, SD3_UNKNOWN);
        assert_int_equal(profile->loops[0].iterations, 2);
        assert_int_equal(profile->loops[0].threads, 2);
        assert_int_equal(profile->loops[0].footprints[0].bytes[SD3_WRITE_FIRST], 8);
        sd3_profile_destroy(profile);
    }
}

TEST(a_thread_cannot_use_the_loops_of_another)
{
    sd3_session *session;
    assert_int_equal(sd3_session_create(NULL, &session), SD3_OK);
    sd3_begin_loop(session, 0);
    assert_int_equal(sd3_iter(session), SD3_OK);
    assert_int_equal(sd3_switch_thread(session, 1), SD3_OK);
    assert_int_equal(sd3_iter(session), SD3_E_UNBALANCED);
    sd3_session_destroy(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_threads_add_up_and_one_can_be_picked),
        cmocka_unit_test(a_thread_that_ends_has_no_past_and_its_open_loops_are_incomplete),
        cmocka_unit_test(a_thread_cannot_use_the_loops_of_another)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
