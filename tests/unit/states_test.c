/* Byte states equal those of the oracle, on every engine and however the events are submitted. */
#include "unit.h"

#include "states/footprints.h"
#include "states/states.h"
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"
#include "support/states_oracle.h"

#include <string.h>

enum {
    DEFAULT_COUNT = 60,
    SMALL_LAST_TIME = 60 /* A little more than the deepest scenario. */
};

static event_list scenario_for(uint64_t seed)
{
    event_list events = scenario_generate(seed % STYLE_LONG, seed);
    if (seed % 4)
        scenario_add_variables(&events, seed);
    return events;
}

static sd3_profile *analyze(const sd3_event *events, size_t count, sd3_options options,
                            enum feed feed)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    feed_events(session, feed, events, count);
    for (size_t i = 0; i < count; i++)
        if (events[i].kind <= SD3_WRITE)
            sd3_name_site(session, events[i].id,
                          &(sd3_site_info){.variable = states_oracle_variable(events[i].id)});
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

static void expect_text(char *actual, const char *expected, uint64_t seed)
{
    if (strcmp(expected, actual) != 0) {
        print_first_difference(stderr, expected, actual);
        fail_msg("SD3_TEST_SEED=%llu SD3_TEST_COUNT=1", (unsigned long long)seed);
    }
    free(actual);
}

static void add_bytes(const sd3_profile *profile, uint64_t *seen)
{
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        for (size_t i = 0; i < loop->footprint_count; i++)
            for (size_t state = 0; state < SD3_BYTE_STATES; state++)
                seen[state] += loop->footprints[i].object && loop->footprints[i].bytes[state];
}

TEST(states_equal_the_oracle_and_change_nothing_else)
{
    const sd3_options setups[] = {{.engine = SD3_ENGINE_SD3, .states = true},
                                  {.engine = SD3_ENGINE_SD3, .jobs = 2, .states = true},
                                  {.engine = SD3_ENGINE_PAIRWISE, .states = true}};
    uint64_t first = first_seed();
    uint64_t count = case_count(DEFAULT_COUNT);
    uint64_t seen[SD3_BYTE_STATES] = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        event_list events = scenario_for(seed);
        struct random random = {seed};
        size_t used =
            random_one_in(&random, 3) ? random_below(&random, events.count) : events.count;
        char *expected = states_oracle_text(events.items, used);
        sd3_profile *plain = analyze(events.items, used, (sd3_options){0}, FEED_BATCHES);
        char *rest = profile_text(plain);
        assert_false(plain->has_states);
        for (size_t i = 0; i < COUNT_OF(setups); i++) {
            sd3_profile *profile = analyze(events.items, used, setups[i], (seed + i) % FEED_COUNT);
            expect_text(footprints_text(profile), expected, seed);
            expect_text(profile_text(profile), rest, seed);
            add_bytes(profile, seen);
            sd3_profile_destroy(profile);
        }
        sd3_profile_destroy(plain);
        free(rest);
        free(expected);
        free(events.items);
    }
    for (size_t i = 0; i < SD3_BYTE_STATES && count >= DEFAULT_COUNT; i++)
        assert_true(seen[i] > count);
}

TEST(a_clock_that_runs_out_changes_nothing)
{
    uint64_t first = first_seed();
    for (uint64_t seed = first; seed < first + DEFAULT_COUNT / 2; seed++) {
        event_list events = scenario_for(seed);
        sum_table totals = {0};
        struct states *states = sd3i_states_create(&totals, SMALL_LAST_TIME);
        assert_non_null(states);
        for (size_t i = 0; i < events.count; i++)
            assert_true(sd3i_states_apply(states, &events.items[i]));

        sd3_profile *profile = analyze(events.items, events.count, (sd3_options){0}, FEED_BATCHES);
        assert_true(sd3i_add_footprints(profile, &totals));
        char *expected = states_oracle_text(events.items, events.count);
        expect_text(footprints_text(profile), expected, seed);
        free(expected);
        sd3_profile_destroy(profile);
        sd3i_states_destroy(states);
        sd3i_sum_table_destroy(&totals);
        free(events.items);
    }
}

static void expect_footprints(const sd3_event *events, size_t count, const char *expected)
{
    sd3_profile *profile = analyze(events, count, (sd3_options){.states = true}, FEED_BATCHES);
    expect_text(footprints_text(profile), expected, 0);
    sd3_profile_destroy(profile);
}

TEST(a_huge_range_is_not_counted_byte_by_byte)
{
    const uint64_t tebibyte = UINT64_C(1) << 40;
    const sd3_event events[] = {{SD3_ALLOC, 7, 3, 4 * tebibyte},
                                {SD3_BEGIN, 0},
                                {SD3_READ, 1, 3, 2 * tebibyte},
                                {SD3_WRITE, 2, 3 + tebibyte, tebibyte + 5},
                                {SD3_END_LOOP},
                                {SD3_FREE, 0, 0, UINT64_MAX}};
    expect_footprints(events, COUNT_OF(events),
                      "loop 0 object=7 site=1 blocks=1 2199023255547 1099511627776 5 "
                      "1099511627776\n");
}

/* Level k of n reads a byte of its own, and holds those of the n - k levels from it down. */
TEST(each_invocation_of_a_deep_recursion_counts)
{
    enum {
        DEPTH = 100000
    };
    event_list events = {0};
    for (uint64_t level = 0; level < DEPTH; level++) {
        add_event(&events, SD3_BEGIN, 0, 0, 0);
        add_event(&events, SD3_ALLOC, 7, 16 * level, 2);
        add_event(&events, SD3_READ, 1, 16 * level, 1);
    }
    for (uint64_t level = 0; level < DEPTH; level++)
        add_event(&events, SD3_END_LOOP, 0, 0, 0);
    expect_footprints(events.items, events.count,
                      "loop 0 object=7 site=1 blocks=5000050000 5000050000 5000050000 0 0\n");
    free(events.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_equal_the_oracle_and_change_nothing_else),
        cmocka_unit_test(a_clock_that_runs_out_changes_nothing),
        cmocka_unit_test(a_huge_range_is_not_counted_byte_by_byte),
        cmocka_unit_test(each_invocation_of_a_deep_recursion_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
