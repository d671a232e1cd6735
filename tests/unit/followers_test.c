/*
 * Followers get exactly the events that a session accepted, however those were compressed and on
 * whichever thread. Counters and calls change nothing for the engine.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of scenarios.
 */
#include "followers/relay.h"
#include "support/feed.h"
#include "support/probe.h"
#include "support/profile_text.h"
#include "support/scenario.h"
#include "unit/unit.h"

#include <sd3/report.h>

#include <inttypes.h>
#include <string.h>

static event_list generate(uint64_t seed)
{
    event_list events = scenario_generate(seed % STYLE_LONG, seed);
    scenario_add_variables(&events, seed);
    return events;
}

static sd3_session *new_session(sd3_options options)
{
    sd3_session *session;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    return session;
}

/* Destroys the session. The caller frees the JSON. */
static char *report_of(sd3_session *session, enum feed feed, const event_list *events,
                       sd3_statistics *statistics)
{
    char *text;
    size_t size;
    sd3_profile *profile;
    FILE *out = open_memstream(&text, &size);
    scenario_name_variables(session);
    feed_events(session, feed, events->items, events->count);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    assert_int_equal(sd3_write_report(profile, SD3_REPORT_JSON, out), SD3_OK);
    REQUIRE(fclose(out) == 0);
    if (statistics)
        sd3_get_statistics(session, statistics);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return text;
}

static void expect_report(const char *expected, char *actual, uint64_t seed)
{
    if (strcmp(expected, actual) != 0) {
        print_first_difference(stderr, expected, actual);
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails", seed);
    }
    free(actual);
}

TEST(counters_and_calls_change_nothing_by_default)
{
    for (uint64_t seed = first_seed(); seed < end_of_seeds(20); seed++) {
        event_list events = generate(seed);
        sd3_statistics without, with;
        char *expected = report_of(new_session((sd3_options){0}), FEED_CALLS, &events, &without);
        scenario_add_annotations(&events, seed);
        for (enum feed feed = 0; feed < FEED_COUNT; feed++) {
            expect_report(expected, report_of(new_session((sd3_options){0}), feed, &events, &with),
                          seed);
            if (feed == FEED_CALLS || feed == FEED_BATCHES)
                assert_memory_equal(&with, &without, sizeof with);
        }
        free(expected);
        free(events.items);
    }
}

TEST(every_feed_reaches_a_follower_as_it_was)
{
    for (uint64_t seed = first_seed(); seed < end_of_seeds(20); seed++) {
        event_list events = generate(seed);
        if (seed % 3)
            scenario_add_annotations(&events, seed);
        for (enum feed feed = 0; feed < FEED_COUNT; feed++) {
            sd3_session *session = probed_session((sd3_options){
                seed % 7 ? SD3_ENGINE_SD3 : SD3_ENGINE_PAIRWISE, 1 + (seed + feed) % 3});
            scenario_name_variables(session);
            feed_events(session, feed, events.items, events.count);
            if (!probe_has_seen(session, events.items, events.count))
                fail_msg("SD3_TEST_SEED=%" PRIu64 " fails with %s", seed, feed_name(feed));
            sd3_session_destroy(session);
        }
        free(events.items);
    }
}

TEST(the_results_depend_on_the_events_alone)
{
    for (uint64_t seed = first_seed(); seed < end_of_seeds(10); seed++) {
        event_list events = generate(seed);
        scenario_add_annotations(&events, seed);
        sd3_options options = {.states = seed % 2, .nests = true};
        char *expected = report_of(new_session(options), FEED_CALLS, &events, NULL);
        for (enum feed feed = FEED_BATCHES; feed < FEED_COUNT; feed++) {
            options.jobs = 1 + (seed + feed) % 4;
            expect_report(expected, report_of(new_session(options), feed, &events, NULL), seed);
        }
        free(expected);
        free(events.items);
    }
}

TEST(a_follower_stops_where_the_session_does)
{
    const sd3_pattern_event body[] = {
        {SD3_CALL, 1},   {SD3_WRITE, 2, .address = 64, .size = 8},
        {SD3_RETURN, 1}, {SD3_READ, 3, .address_operand = 1, .size = 8},
        {SD3_CALL, 4},   {SD3_WRITE, 5, .address = 72, .size = 8}};
    const uint64_t records[] = {0, 64, 0, UINT64_MAX, 0, 64};
    event_list events = {0};
    for (size_t i = 0; i < 3 * COUNT_OF(body); i++) {
        const sd3_pattern_event *e = &body[i % COUNT_OF(body)];
        uint64_t address = e->address_operand ? records[i / COUNT_OF(body) * 2 + 1] : e->address;
        add_event(&events, e->kind, e->id, address, e->size);
    }
    for (unsigned way = 0; way < 6; way++) {
        sd3_session *session = probed_session((sd3_options){way % 2, 2});
        if (way < 4) {
            feed_events(session, way / 2, events.items, events.count);
        } else {
            sd3_declare_pattern(session, 0, &(sd3_pattern){body, COUNT_OF(body), 1});
            sd3_submit_packed(session, records, COUNT_OF(records), NULL);
        }
        assert_int_equal(sd3_work(session, 1), SD3_E_RANGE);
        assert_true(probe_has_seen(session, events.items, COUNT_OF(body) + 3));
        sd3_session_destroy(session);
    }
    free(events.items);
}

TEST(a_thread_that_is_passed_over_reaches_no_follower)
{
    const sd3_event events[] = {{SD3_END_LOOP},  {SD3_THREAD, 1}, {SD3_CALL, 1},
                                {SD3_THREAD, 2}, {SD3_INDEX},     {SD3_THREAD_END}};
    sd3_session *session = probed_session((sd3_options){.only_thread = SD3_REF(1)});
    assert_int_equal(sd3_submit(session, events, COUNT_OF(events)), SD3_OK);
    assert_true(probe_has_seen(session, &events[2], 1));
    sd3_session_destroy(session);
}

TEST(a_bare_loop_keeps_its_order)
{
    const sd3_stream streams[] = {{SD3_READ, 0, 4096, 8, 8}, {SD3_WRITE, 1, 1024, 4, -4}};
    event_list events = {0};
    for (uint64_t k = 0; k < 100; k++) {
        add_event(&events, SD3_READ, 0, 4096 + 8 * k, 8);
        add_event(&events, SD3_WRITE, 1, 1024 - 4 * k, 4);
    }
    add_event(&events, SD3_WORK, 0, 0, 7);
    sd3_session *session = probed_session((sd3_options){0});
    sd3_submit_strided_loop(session, &(sd3_strided_loop){SD3_NO_LOOP, 2, streams, 100, 7});
    assert_true(probe_has_seen(session, events.items, events.count));
    sd3_session_destroy(session);
    free(events.items);
}

struct step {
    uint64_t trips;
    unsigned plays;
};

static sd3_status play_step(void *context, sd3_receiver *receive, void *target)
{
    struct step *step = context;
    const sd3_event start[] = {{SD3_RETURN, 2}, {SD3_ITER}, {SD3_CALL, 2}};
    step->plays++;
    receive(target, &(sd3_message){.as.events = {start, COUNT_OF(start)}});
    return receive(target, &(sd3_message){SD3_MESSAGE_STRIDED_LOOP,
                                          .as.strided_loop = {1, 0, NULL, step->trips}});
}

/* Returns how often the block was played. */
static unsigned repeat_step(uint64_t times, uint64_t trips)
{
    event_list events = {0};
    add_event(&events, SD3_BEGIN, 0, 0, 0);
    for (uint64_t time = 0; time < times; time++) {
        add_event(&events, SD3_RETURN, 2, 0, 0);
        add_event(&events, SD3_ITER, 0, 0, 0);
        add_event(&events, SD3_CALL, 2, 0, 0);
        add_event(&events, SD3_BEGIN, 1, 0, 0);
        for (uint64_t trip = 0; trip < trips; trip++)
            add_event(&events, SD3_ITER, 0, 0, 0);
        add_event(&events, SD3_END_LOOP, 0, 0, 0);
    }
    struct step step = {trips};
    sd3_session *session = probed_session((sd3_options){.jobs = 2});
    sd3_begin_loop(session, 0);
    assert_int_equal(sd3_submit_repeat(session, &(sd3_repeat){times, play_step, &step}), SD3_OK);
    assert_true(probe_has_seen(session, events.items, events.count));
    sd3_session_destroy(session);
    free(events.items);
    return step.plays;
}

TEST(the_engine_skips_a_block_that_fits_on_the_tape)
{
    assert_int_equal(repeat_step(40, RELAY_BATCH_EVENTS), 4);
    assert_int_equal(repeat_step(4, MOST_TAPE_EVENTS), 1 + 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_and_calls_change_nothing_by_default),
        cmocka_unit_test(every_feed_reaches_a_follower_as_it_was),
        cmocka_unit_test(the_results_depend_on_the_events_alone),
        cmocka_unit_test(a_follower_stops_where_the_session_does),
        cmocka_unit_test(a_thread_that_is_passed_over_reaches_no_follower),
        cmocka_unit_test(a_bare_loop_keeps_its_order),
        cmocka_unit_test(the_engine_skips_a_block_that_fits_on_the_tape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
