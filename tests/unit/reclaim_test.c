/* Pages in which everything has been freed are taken back, and that changes no profile. */
#include "base/compiler.h"
#include "support/churn.h"
#include "support/feed.h"
#include "support/harness.h"
#include "support/profile_text.h"
#include "support/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    LOOP,
    OBJECTS = 6000,
    PAGE = 4096,
    LIVE = 40
};

/* Each object has a new page. One in eight lives on, some with nothing but a reader. */
static event_list scattered_objects(uint64_t seed)
{
    struct random random = {seed};
    event_list events = {0};
    add_event(&events, SD3_BEGIN, LOOP, 0, 0);
    for (uint64_t i = LIVE; i < OBJECTS; i++) {
        add_event(&events, SD3_ITER, 0, 0, 0);
        add_event(&events, random_one_in(&random, 4) ? SD3_READ : SD3_WRITE, 1, i * PAGE + 60, 8);
        for (uint32_t reads = (uint32_t)random_below(&random, 12); reads > 0; reads--)
            add_event(&events, SD3_READ, 2 + reads,
                      (i - random_below(&random, LIVE)) * PAGE + 56 + reads, 1);
        if (!random_one_in(&random, 8))
            add_event(&events, SD3_FREE, 0, (i - LIVE) * PAGE + 48,
                      random_one_in(&random, 2) ? 32 : 400);
        if (random_one_in(&random, 16))
            add_event(&events, SD3_WRITE, 2, random_below(&random, i) * PAGE + 60, 4);
    }
    add_event(&events, SD3_END_LOOP, 0, 0, 0);
    add_event(&events, SD3_WRITE, 0, 0, PAGE * PAGE / 8);
    return events;
}

static char *analyze(const event_list *events, sd3_options options, enum feed feed)
{
    sd3_session *session;
    sd3_profile *profile;
    sd3_statistics statistics;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    feed_events(session, feed, events->items, events->count);
    assert_int_equal(sd3_get_statistics(session, &statistics), SD3_OK);
    assert_true(statistics.point_lines < OBJECTS);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    char *text = profile_text(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return text;
}

static void reclaiming_changes_no_profile(void **state)
{
    (void)state;
    event_list events = scattered_objects(first_seed());
    char *expected = analyze(&events, (sd3_options){SD3_ENGINE_PAIRWISE}, FEED_CALLS);
    for (unsigned i = 0; i < FEED_COUNT; i++) {
        churns = i % 2;
        char *text = analyze(&events, (sd3_options){.jobs = 1 + i % 3}, i);
        assert_string_equal(text, expected);
        free(text);
    }
    churns = false;
    free(expected);
    free(events.items);
}

/* An address that is used once, and one that is used again, give the same profile. */
static char *analyze_short_lives(uint64_t spacing, uint64_t *in_use)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&(sd3_options){.states = true, .nests = true}, &session),
                     SD3_OK);
    sd3_begin_loop(session, LOOP);
    for (uint64_t i = 0; i < (uint64_t)4 * OBJECTS; i++) {
        uint64_t object = PAGE + (spacing ? i * spacing : i % 2 * PAGE) + 8;
        sd3_iter(session);
        sd3_alloc(session, 0, object, 24);
        sd3_access(session, 1, SD3_WRITE, object, 8);
        sd3_access(session, 2, SD3_READ, 0, 8);
        sd3_access(session, 3, SD3_READ, object, 4);
        sd3_access(session, 4, SD3_WRITE, 0, 8);
        sd3_free(session, object, 24);
    }
    sd3_end_loop(session);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    *in_use = sd3_memory_in_use(session);
    char *text = profile_text(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return text;
}

static void ever_new_addresses_cost_a_fixed_amount(void **state)
{
    (void)state;
    uint64_t reused, fresh;
    char *expected = analyze_short_lives(0, &reused), *text = analyze_short_lives(PAGE, &fresh);
    assert_string_equal(text, expected);
    assert_true(fresh < reused + (6 << 20));
    free(text);
    free(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reclaiming_changes_no_profile),
                                       cmocka_unit_test(ever_new_addresses_cost_a_fixed_amount)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
