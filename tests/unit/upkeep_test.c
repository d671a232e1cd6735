/* Programs that each drive the sd3 engine down a rare path. It must still agree with `pairwise`. */
#include "support/feed.h"
#include "support/profile_text.h"
#include "unit.h"

#include <string.h>

#define WORD UINT64_C(8)
#define PAGE UINT64_C(4096)
#define ARRAY_A (UINT64_C(1) << 32)
#define ARRAY_B (UINT64_C(1) << 33)

enum {
    OUTER,
    MIDDLE,
    INNER
};

static char *analyze(const event_list *events, sd3_options options, enum feed feed)
{
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    feed_events(session, feed, events->items, events->count);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    assert_true(profile->dependence_count > 0);
    char *text = profile_text(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return text;
}

/* Frees the events. */
static void assert_engines_agree(event_list events)
{
    char *expected = analyze(&events, (sd3_options){SD3_ENGINE_PAIRWISE, 1}, FEED_CALLS);
    for (unsigned feed = 0; feed < FEED_COUNT; feed++) {
        char *actual = analyze(&events, (sd3_options){SD3_ENGINE_SD3, 1 + feed}, feed);
        if (strcmp(expected, actual) != 0) {
            print_first_difference(stderr, expected, actual);
            fail_msg("through %s", feed_name(feed));
        }
        free(actual);
    }
    free(expected);
    free(events.items);
}

static void mark(event_list *events, sd3_event_kind kind, uint32_t loop)
{
    add_event(events, kind, loop, 0, 0);
}

static void add_random_access(event_list *events, struct random *random, uint64_t base,
                              uint64_t words)
{
    uint32_t site = random_below(random, 6);
    add_event(events, site % 3 ? SD3_READ : SD3_WRITE, site,
              base + random_below(random, words) * WORD, WORD);
}

static void add_inner_loop(event_list *events, const sd3_stream *streams, size_t count,
                           uint64_t iterations)
{
    mark(events, SD3_BEGIN, INNER);
    for (uint64_t k = 0; k < iterations; k++) {
        mark(events, SD3_ITER, 0);
        for (const sd3_stream *stream = streams; stream < streams + count; stream++)
            add_event(events, stream->kind, stream->site, stream->address + k * stream->step,
                      stream->size);
    }
    mark(events, SD3_END_LOOP, 0);
}

TEST(the_clock_is_renumbered_under_old_marks)
{
    struct random random = seeded_random();
    event_list events = {0};
    mark(&events, SD3_BEGIN, OUTER);
    for (int round = 0; round < 2; round++) {
        mark(&events, SD3_ITER, 0);
        add_random_access(&events, &random, ARRAY_A, 2000);
        mark(&events, SD3_BEGIN, MIDDLE);
        for (int i = 0; i < 90000; i++) {
            mark(&events, SD3_ITER, 0);
            mark(&events, SD3_BEGIN, INNER);
            if (random_one_in(&random, 8))
                add_random_access(&events, &random, ARRAY_A, 2000);
            mark(&events, SD3_END_LOOP, 0);
        }
        mark(&events, SD3_END_LOOP, 0);
    }
    assert_engines_agree(events);
}

TEST(finished_invocations_are_collected_under_old_runs)
{
    struct random random = seeded_random();
    event_list events = {0};
    mark(&events, SD3_BEGIN, OUTER);
    for (int round = 0; round < 3; round++) {
        mark(&events, SD3_ITER, 0);
        mark(&events, SD3_BEGIN, MIDDLE);
        for (int i = 0; i < 3000; i++) {
            if (random_one_in(&random, 2))
                mark(&events, SD3_ITER, 0);
            uint32_t site = random_below(&random, 4);
            uint64_t row = random_below(&random, 1 + random_below(&random, 100));
            add_inner_loop(&events, &(sd3_stream){site % 2, site, ARRAY_A + row * PAGE, WORD, WORD},
                           1, 16);
        }
        mark(&events, SD3_END_LOOP, 0);
    }
    assert_engines_agree(events);
}

TEST(pages_are_released_and_reused)
{
    struct random random = seeded_random();
    event_list events = {0};
    mark(&events, SD3_BEGIN, OUTER);
    for (int round = 0; round < 150; round++) {
        mark(&events, SD3_ITER, 0);
        for (int i = 0; i < 200; i++)
            add_random_access(&events, &random, random_below(&random, 400) * PAGE, 24);
        add_event(&events, random_one_in(&random, 2) ? SD3_FREE : SD3_ALLOC, 0,
                  random_below(&random, 400) * PAGE + random_below(&random, 200),
                  random_below(&random, 60 * PAGE));
    }
    assert_engines_agree(events);
}

TEST(a_stride_wraps_around_the_address_space)
{
    const int64_t steps[] = {WORD, -(int64_t)WORD, INT64_MIN, INT64_MAX / 8 * 8};
    event_list events = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const sd3_stream streams[] = {{SD3_READ, 0, -20 * (uint64_t)steps[i], WORD, steps[i]},
                                      {SD3_WRITE, 1, -19 * (uint64_t)steps[i], WORD, steps[i]}};
        add_inner_loop(&events, streams, COUNT_OF(streams), 50);
    }
    assert_engines_agree(events);
}

TEST(an_irregular_stream_outlasts_its_buffer)
{
    struct random random = seeded_random();
    event_list events = {0};
    for (uint64_t iterations = 1022; iterations < 3000;
         iterations += iterations < 1026 ? 1 : 1023) {
        mark(&events, SD3_BEGIN, INNER);
        for (uint64_t k = 0; k < iterations; k++) {
            mark(&events, SD3_ITER, 0);
            add_event(&events, SD3_READ, 0, ARRAY_A + k * WORD, WORD);
            add_event(&events, SD3_WRITE, 1, ARRAY_A + (1000 + random_below(&random, 100)) * WORD,
                      WORD);
            add_event(&events, SD3_WRITE, 2, ARRAY_B + k * WORD, WORD);
        }
        mark(&events, SD3_END_LOOP, 0);
    }
    assert_engines_agree(events);
}

TEST(long_loops_mix_windows_and_fixed_ranges_with_strides)
{
    struct random random = seeded_random();
    for (int round = 0; round < 12; round++) {
        event_list events = {0};
        for (int loop = 0; loop < 2; loop++) {
            sd3_stream streams[3];
            for (uint32_t i = 0; i < COUNT_OF(streams); i++) {
                int64_t step = i == 0 ? 0 : RANDOM_PICK(&random, 0, 4, 8, -8, 24);
                streams[i] = (sd3_stream){random_below(&random, 2) | (i == 2), i,
                                          ARRAY_A + random_below(&random, 30000),
                                          RANDOM_PICK(&random, 4, 8, 8, step ? 20 : 300), step};
            }
            add_inner_loop(&events, streams, COUNT_OF(streams),
                           random_between(&random, 4000, 10000));
        }
        add_event(&events, SD3_WRITE, 3, ARRAY_A, 40000);
        assert_engines_agree(events);
    }
}

TEST(most_streams_of_a_body_are_too_costly_as_runs)
{
    struct random random = seeded_random();
    event_list events = {0};
    sd3_stream streams[200];
    for (uint32_t i = 0; i < COUNT_OF(streams); i++)
        streams[i] =
            (sd3_stream){i % 2, i % 10, ARRAY_A + i / 4 * PAGE * 64 + random_below(&random, 100),
                         i % 50 ? 60 : 300, random_between(&random, 300, 330)};
    for (int round = 0; round < 2; round++)
        add_inner_loop(&events, streams, COUNT_OF(streams), 20);
    assert_engines_agree(events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_is_renumbered_under_old_marks),
        cmocka_unit_test(finished_invocations_are_collected_under_old_runs),
        cmocka_unit_test(pages_are_released_and_reused),
        cmocka_unit_test(a_stride_wraps_around_the_address_space),
        cmocka_unit_test(an_irregular_stream_outlasts_its_buffer),
        cmocka_unit_test(most_streams_of_a_body_are_too_costly_as_runs),
        cmocka_unit_test(long_loops_mix_windows_and_fixed_ranges_with_strides)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
