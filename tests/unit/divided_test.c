/*
 * The shards of a run merge into its profile, byte for byte, and those of different runs do not
 * merge. The tests of nests, repeats and mixed messages divide their programs too.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of scenarios of each style.
 */
#include "engine/runs/runs.h"
#include "support/divided.h"
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"
#include "unit/unit.h"

#include <sd3/report.h>

#include <inttypes.h>
#include <string.h>

static char *json_of(sd3_profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(profile && out && sd3_save_profile(profile, out) == SD3_OK && fclose(out) == 0);
    sd3_profile_destroy(profile);
    return text;
}

static sd3_profile *profile_of(sd3_options options, shard_feeder *feed, void *context,
                               sd3_statistics *statistics)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    feed(session, options.shard, context);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    if (statistics)
        sd3_get_statistics(session, statistics);
    sd3_session_destroy(session);
    return profile;
}

static void expect_exact(sd3_options options, uint64_t seed, shard_feeder *feed, void *context)
{
    char *expected = json_of(profile_of(options, feed, context, NULL));
    char *actual = json_of(merge_of_shards(options, seed, feed, context));
    if (strcmp(expected, actual) != 0) {
        print_first_difference(stderr, expected, actual);
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails", seed);
    }
    free(expected);
    free(actual);
}

/* Each shard gets the events in another way. */
static void feed_list(sd3_session *session, uint32_t shard, void *context)
{
    const event_list *events = context;
    scenario_name_variables(session);
    feed_events(session, (shard + events->count) % FEED_COUNT, events->items, events->count);
}

static void check_style(enum scenario_style style, uint64_t weight)
{
    uint64_t first = first_seed();
    uint64_t count = case_count(24);
    for (uint64_t seed = first; (seed - first) * weight < count; seed++) {
        event_list events = scenario_generate(style, seed);
        if (seed % 2)
            scenario_add_variables(&events, seed);
        sd3_options options = {.nests = seed % 8 == 3, .states = seed % 12 == 3};
        if (options.nests)
            scenario_add_annotations(&events, seed);
        expect_exact(options, seed, feed_list, &events);
        free(events.items);
    }
}

TEST(scenarios_are_divided_exactly)
{
    for (enum scenario_style style = STYLE_SWEEPS; style <= STYLE_LONG; style++)
        check_style(style, style == STYLE_LONG ? 24 : 1);
}

static void add_stream(event_list *events, sd3_stream stream, uint64_t trips)
{
    add_event(events, SD3_BEGIN, 1 + stream.site, 0, 0);
    for (uint64_t k = 0; k < trips; k++) {
        add_event(events, SD3_ITER, 0, 0, 0);
        add_event(events, stream.kind, stream.site, stream.address + k * (uint64_t)stream.step,
                  stream.size);
    }
    add_event(events, SD3_END_LOOP, 0, 0, 0);
}

/* Points, wide accesses, rows, columns and frees on a heap of many units. */
static event_list heap_program(uint64_t seed, size_t statements, uint64_t heap)
{
    struct random random = {seed};
    event_list events = {0};
    add_event(&events, SD3_BEGIN, 0, 0, 0);
    for (size_t i = 0; i < statements; i++) {
        uint64_t address = (1 << 30) + random_below(&random, heap / 8) * 8;
        uint32_t site = (uint32_t)random_below(&random, 6), kind = site % 2;
        if (random_one_in(&random, 4))
            add_event(&events, SD3_ITER, 0, 0, 0);
        if (random_one_in(&random, 60))
            add_stream(&events,
                       (sd3_stream){kind, site, address, 8,
                                    RANDOM_PICK(&random, 8, 8, -8, 64, 520, 4096, -4104)},
                       (uint64_t)RANDOM_PICK(&random, 20, 20, 100, 400));
        else
            add_event(&events, random_one_in(&random, 80) ? SD3_FREE : kind, site, address,
                      (uint64_t)RANDOM_PICK(&random, 8, 8, 12, 300, 300, 300));
    }
    add_event(&events, SD3_END_LOOP, 0, 0, 0);
    return events;
}

TEST(a_heap_of_many_units_is_divided_exactly)
{
    uint64_t first = first_seed();
    for (uint64_t seed = first; seed < first + case_count(10); seed++) {
        event_list events = heap_program(seed, 3000, 200000);
        expect_exact((sd3_options){0}, seed, feed_list, &events);
        free(events.items);
    }
}

TEST(points_and_very_many_runs_are_divided_evenly)
{
    event_list events = heap_program(1, (size_t)8 * MOST_RUNS_KEPT_WHOLE, 1 << 28);
    sd3_statistics whole, part;
    sd3_profile_destroy(profile_of((sd3_options){0}, feed_list, &events, &whole));
    sd3_profile_destroy(
        profile_of((sd3_options){.shard = 3, .shard_count = 4}, feed_list, &events, &part));
    assert_true(whole.runs > UINT64_C(3) * MOST_RUNS_KEPT_WHOLE);
    assert_true(part.runs < MOST_RUNS_KEPT_WHOLE + whole.runs * 3 / 10);
    assert_true(part.point_lines < whole.point_lines * 3 / 10);
    expect_exact((sd3_options){0}, 0, feed_list, &events);
    free(events.items);
}

static void feed_giants(sd3_session *session, uint32_t shard, void *context)
{
    (void)shard;
    (void)context;
    const uint64_t bytes = UINT64_C(1) << 40;
    const sd3_stream streams[] = {{SD3_READ, 1, 8, 8, 24}, {SD3_WRITE, 2, 8 + 5 * 24, 8, 24}};
    sd3_access(session, 0, SD3_WRITE, 3, bytes);
    sd3_submit_strided_loop(session, &(sd3_strided_loop){0, 2, streams, bytes / 32});
    sd3_access(session, 3, SD3_READ, 0, bytes);
}

TEST(giant_strides_stay_a_few_runs)
{
    sd3_profile *whole = profile_of((sd3_options){0}, feed_giants, NULL, NULL);
    uint64_t expected = 0, actual = 0;
    for (size_t i = 0; i < whole->dependence_count; i++)
        expected += whole->dependences[i].bytes;
    for (uint32_t shard = 0; shard < 3; shard++) {
        sd3_statistics statistics;
        sd3_profile *part = profile_of((sd3_options){.shard = shard, .shard_count = 3}, feed_giants,
                                       NULL, &statistics);
        assert_true(statistics.runs < 20 && statistics.point_lines < 20);
        for (size_t i = 0; i < part->dependence_count; i++)
            actual += part->dependences[i].bytes;
        sd3_profile_destroy(part);
    }
    assert_int_equal(actual, expected);
    sd3_profile_destroy(whole);
}

static uint64_t fingerprint_of(sd3_options options, event_list *events)
{
    options.shard_count = 2;
    sd3_profile *profile = profile_of(options, feed_list, events, NULL);
    uint64_t fingerprint = profile->shards->fingerprint;
    sd3_profile_destroy(profile);
    return fingerprint;
}

TEST(any_change_of_an_event_or_of_order_changes_the_fingerprint)
{
    struct random random = seeded_random();
    event_list events = heap_program(1, 200, 200000);
    uint64_t original = fingerprint_of((sd3_options){0}, &events);
    assert_int_not_equal(fingerprint_of((sd3_options){.nests = true}, &events), original);
    for (int changes = 0; changes < 100;) {
        sd3_event *event = &events.items[1 + random_below(&random, events.count - 3)];
        const sd3_event before[] = {event[0], event[1]};
        if (event[0].kind > SD3_WRITE || event[1].kind > SD3_ITER)
            continue;
        const sd3_event changed[][2] = {
            {{!event->kind, event->id, event->address, event->size}, event[1]},
            {{event->kind, event->id + 1, event->address, event->size}, event[1]},
            {{event->kind, event->id, event->address + 4096, event->size}, event[1]},
            {{event->kind, event->id, event->address, event->size + 1}, event[1]},
            {event[1], event[0]}};
        memcpy(event, changed[changes++ % COUNT_OF(changed)], sizeof before);
        assert_int_not_equal(fingerprint_of((sd3_options){0}, &events), original);
        memcpy(event, before, sizeof before);
    }
    free(events.items);
}

/* Any polynomial modulo 2^64 gives these two the same hash. */
TEST(so_does_a_flip_of_addresses_that_go_by_parity)
{
    uint64_t fingerprints[2];
    for (uint64_t flip = 0; flip < 2; flip++) {
        event_list events = {0};
        for (unsigned i = 0; i < 4096; i++)
            add_event(&events, SD3_WRITE, 0, 8 * ((uint64_t)__builtin_parity(i) ^ flip), 8);
        fingerprints[flip] = fingerprint_of((sd3_options){0}, &events);
        free(events.items);
    }
    assert_int_not_equal(fingerprints[0], fingerprints[1]);
}

/* Two threads take turns, which are of another length in each shard. */
static void feed_threads(sd3_session *session, uint32_t shard, void *context)
{
    const event_list *threads = context;
    size_t turn = 7 + 100 * (size_t)shard;
    for (size_t done = 0; done < max_u64(threads[0].count, threads[1].count); done += turn) {
        for (uint32_t id = 0; id < 2; id++) {
            size_t first = min_u64(done, threads[id].count);
            sd3_switch_thread(session, id);
            sd3_submit(session, threads[id].items + first,
                       min_u64(turn, threads[id].count - first));
        }
    }
}

TEST(threads_may_interleave_differently_in_each_shard)
{
    event_list threads[] = {heap_program(1, 1000, 200000), heap_program(2, 1000, 200000)};
    for (sd3_ref only = 0; only <= SD3_REF(1); only++)
        expect_exact((sd3_options){.only_thread = only}, only, feed_threads, threads);
    free(threads[0].items);
    free(threads[1].items);
}

TEST(a_shard_is_below_its_count_and_one_of_one_is_whole)
{
    sd3_session *session;
    assert_int_equal(sd3_session_create(&(sd3_options){.shard = 1}, &session), SD3_E_ARGUMENT);
    assert_int_equal(sd3_session_create(&(sd3_options){.shard = 2, .shard_count = 2}, &session),
                     SD3_E_ARGUMENT);
    assert_int_equal(
        sd3_session_create(&(sd3_options){.shard_count = SD3_MAX_SHARDS + 1}, &session),
        SD3_E_LIMIT);
    sd3_profile *profile = profile_of((sd3_options){.shard_count = 1}, feed_giants, NULL, NULL);
    assert_true(sd3_profile_is_whole(profile));
    sd3_profile_destroy(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenarios_are_divided_exactly),
        cmocka_unit_test(a_heap_of_many_units_is_divided_exactly),
        cmocka_unit_test(points_and_very_many_runs_are_divided_evenly),
        cmocka_unit_test(giant_strides_stay_a_few_runs),
        cmocka_unit_test(any_change_of_an_event_or_of_order_changes_the_fingerprint),
        cmocka_unit_test(so_does_a_flip_of_addresses_that_go_by_parity),
        cmocka_unit_test(threads_may_interleave_differently_in_each_shard),
        cmocka_unit_test(a_shard_is_below_its_count_and_one_of_one_is_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
