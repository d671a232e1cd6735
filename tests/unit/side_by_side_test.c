/* Sessions share nothing: those used at once, from several threads, give what they give alone. */
#include "base/compiler.h"
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct user {
    sd3_options options;
    event_list events;
    char *text;
    pthread_t thread;
};

static void *analyze(void *argument)
{
    struct user *user = argument;
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&user->options, &session) == SD3_OK);
    feed_events(session, FEED_CALLS, user->events.items, user->events.count);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    user->text = profile_text(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return NULL;
}

static void sessions_run_side_by_side(void **state)
{
    (void)state;
    struct user users[] = {
        {.options = {SD3_ENGINE_SD3, 0}},      {.options = {SD3_ENGINE_SD3, 0}},
        {.options = {SD3_ENGINE_SD3, 2}},      {.options = {SD3_ENGINE_SD3, 3}},
        {.options = {SD3_ENGINE_PAIRWISE, 0}}, {.options = {SD3_ENGINE_PAIRWISE, 0}}};
    for (size_t i = 0; i < COUNT_OF(users); i++)
        users[i].events = scenario_generate(STYLE_MIXED, i);
    for (size_t i = 0; i < COUNT_OF(users); i++)
        assert_int_equal(pthread_create(&users[i].thread, NULL, analyze, &users[i]), 0);
    for (size_t i = 0; i < COUNT_OF(users); i++)
        assert_int_equal(pthread_join(users[i].thread, NULL), 0);

    for (size_t i = 0; i < COUNT_OF(users); i++) {
        char *in_company = users[i].text;
        analyze(&users[i]);
        assert_string_equal(in_company, users[i].text);
        free(in_company);
        free(users[i].text);
        free(users[i].events.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sessions_run_side_by_side)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
