/* Sessions share nothing: those used at once, from several threads, give what they give alone. */
#include "base/compiler.h"
#include "support/feed.h"
#include "support/lender.h"
#include "support/partial.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    USERS = 24,
    PROGRAMS = 2
};

struct user {
    const event_list *events;
    sd3_session *session;
    struct lender lender;
    sd3_status status;
    sd3_profile *profile;
    pthread_t thread;
};

static void *analyze(void *argument)
{
    struct user *user = argument;
    feed_events(user->session, FEED_CALLS, user->events->items, user->events->count);
    user->status = sd3_take_profile(user->session, &user->profile);
    return NULL;
}

static void start(struct user *user, size_t number)
{
    static const sd3_options kinds[] = {{SD3_ENGINE_SD3},
                                        {SD3_ENGINE_SD3, 2},
                                        {SD3_ENGINE_SD3, 3},
                                        {SD3_ENGINE_PAIRWISE},
                                        {.jobs = 2, .memory_limit = 3 << 20}};
    sd3_options options = kinds[number % COUNT_OF(kinds)];
    if (number % 3 == 0)
        options.allocator = allocator_of(&user->lender);
    assert_int_equal(sd3_session_create(&options, &user->session), SD3_OK);
    assert_int_equal(pthread_create(&user->thread, NULL, analyze, user), 0);
}

static void check(struct user *user, const sd3_profile *alone, bool was_cancelled)
{
    assert_int_equal(pthread_join(user->thread, NULL), 0);
    sd3_session_destroy(user->session);
    assert_int_equal(user->lender.lent, 0);
    if (user->status == SD3_OK) {
        char *text = profile_text(user->profile), *expected = profile_text(alone);
        assert_string_equal(text, expected);
        free(text);
        free(expected);
    } else {
        assert_true(user->status == SD3_E_MEMORY_LIMIT ||
                    (was_cancelled && user->status == SD3_E_CANCELLED));
        require_true_part(user->profile, alone);
    }
    sd3_profile_destroy(user->profile);
}

static void sessions_run_side_by_side(void **state)
{
    (void)state;
    event_list programs[PROGRAMS];
    static struct user alone[PROGRAMS], users[USERS];
    for (size_t i = 0; i < PROGRAMS; i++) {
        programs[i] = scenario_generate(STYLE_MIXED, i);
        alone[i].events = &programs[i];
        assert_int_equal(sd3_session_create(NULL, &alone[i].session), SD3_OK);
        analyze(&alone[i]);
        sd3_session_destroy(alone[i].session);
    }
    for (size_t i = 0; i < USERS; i++) {
        users[i].events = &programs[i % PROGRAMS];
        start(&users[i], i);
        assert_true(sd3_memory_in_use(users[i / 2].session) > 0);
        if (i % 4 == 3)
            sd3_cancel(users[i].session);
    }
    for (size_t i = 0; i < USERS; i++)
        check(&users[i], alone[i % PROGRAMS].profile, i % 4 == 3);
    for (size_t i = 0; i < PROGRAMS; i++) {
        sd3_profile_destroy(alone[i].profile);
        free(programs[i].items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sessions_run_side_by_side)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
