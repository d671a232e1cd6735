/* A session's allocator, its count of bytes, and its limit. */
#include "base/compiler.h"
#include "support/feed.h"
#include "support/lender.h"
#include "support/partial.h"
#include "support/profile_text.h"
#include "support/random.h"
#include "support/scenario.h"

#include <sd3/trace.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define MIB (UINT64_C(1) << 20)

static const sd3_options kinds[] = {{SD3_ENGINE_SD3},
                                    {SD3_ENGINE_SD3, 3},
                                    {SD3_ENGINE_PAIRWISE},
                                    {.jobs = 2, .states = true, .nests = true}};

static sd3_session *create(sd3_options options)
{
    sd3_session *session;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    return session;
}

static char *finish(sd3_session *session)
{
    sd3_profile *profile;
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_session_destroy(session);
    char *text = profile_text(profile);
    sd3_profile_destroy(profile);
    return text;
}

static void expect_same(char *text, char *expected)
{
    assert_string_equal(text, expected);
    free(text);
    free(expected);
}

static void the_count_is_what_the_allocator_has_lent(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        event_list events = scenario_generate(STYLE_MIXED, i);
        scenario_add_variables(&events, i);
        struct lender lender = {0};
        sd3_options options = kinds[i];
        options.allocator = allocator_of(&lender);
        sd3_session *sessions[] = {create(options), create(kinds[i])};
        for (size_t k = 0; k < COUNT_OF(sessions); k++) {
            scenario_name_variables(sessions[k]);
            feed_events(sessions[k], FEED_PACKED, events.items, events.count);
        }
        sd3_profile *profile;
        assert_int_equal(sd3_take_profile(sessions[0], &profile), SD3_OK);
        sd3_profile_destroy(profile);
        assert_true(lender.lent > 0);
        assert_int_equal(sd3_memory_in_use(sessions[0]), lender.lent);
        expect_same(finish(sessions[0]), finish(sessions[1]));
        assert_int_equal(lender.lent, 0);
        free(events.items);
    }
}

static void half_an_allocator_is_refused(void **state)
{
    (void)state;
    sd3_session *session;
    sd3_options options = {.allocator = allocator_of(NULL)};
    options.allocator.release = NULL;
    assert_int_equal(sd3_session_create(&options, &session), SD3_E_ARGUMENT);
    assert_int_equal(sd3_session_create(&(sd3_options){.memory_limit = 1000}, &session),
                     SD3_E_MEMORY_LIMIT);
    assert_null(session);
    assert_int_equal(sd3_memory_in_use(NULL), 0);
}

static void scatter(sd3_session *session, uint64_t count)
{
    struct random random = {1};
    sd3_begin_loop(session, 0);
    for (uint64_t i = 1; i <= count; i++) {
        sd3_iter(session);
        sd3_access(session, 0, SD3_READ, random_below(&random, i) * 1000, 4);
        sd3_access(session, 1, SD3_WRITE, i * 1000, 4);
    }
    sd3_end_loop(session);
}

static void a_thread_that_ends_gives_all_back(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(kinds) - 1; i++) {
        sd3_session *session = create(kinds[i]);
        uint64_t after[2];
        for (size_t k = 0; k < COUNT_OF(after); k++) {
            scatter(session, 1000 << 3 * k);
            assert_int_equal(sd3_end_thread(session), SD3_OK);
            after[k] = sd3_memory_in_use(session);
        }
        assert_in_range(after[1], after[0] - 64, after[0] + 64);
        sd3_session_destroy(session);
    }
}

static void the_limit_leaves_a_true_part(void **state)
{
    (void)state;
    enum {
        ITERATIONS = 80000
    };
    sd3_session *session = create(kinds[0]);
    sd3_profile *whole, *part, *again;
    scatter(session, ITERATIONS);
    assert_int_equal(sd3_take_profile(session, &whole), SD3_OK);
    sd3_session_destroy(session);

    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        struct lender lender = {0};
        sd3_options options = kinds[i / 2];
        options.allocator = i % 2 ? allocator_of(&lender) : options.allocator;
        options.memory_limit = (options.engine == SD3_ENGINE_PAIRWISE ? 2 : 16) * MIB;
        session = create(options);
        scatter(session, ITERATIONS);
        assert_in_range(sd3_memory_in_use(session), options.memory_limit / 2, options.memory_limit);
        assert_int_equal(sd3_iter(session), SD3_E_MEMORY_LIMIT);
        assert_int_equal(sd3_take_profile(session, &part), SD3_E_MEMORY_LIMIT);
        assert_int_equal(sd3_take_profile(session, &again), SD3_E_MEMORY_LIMIT);
        assert_non_null(strstr(sd3_session_error(session), "limit"));
        assert_true(sd3_memory_in_use(session) < options.memory_limit / 2);
        sd3_session_destroy(session);
        assert_true(lender.most_lent <= options.memory_limit && lender.lent == 0);

        require_true_part(part, whole);
        assert_int_equal(part->loops[0].verdict, SD3_SERIAL);
        expect_same(profile_text(again), profile_text(part));
        sd3_profile_destroy(part);
        sd3_profile_destroy(again);
    }
    sd3_profile_destroy(whole);
}

/* Its accesses overlap, so the sd3 engine needs cells for them too. */
static void one_huge_event_stays_within_the_limit(void **state)
{
    (void)state;
    const sd3_stream streams[] = {{SD3_WRITE, 0, 0, 200, 1}, {SD3_READ, 1, 0, 8, 3}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct lender lender = {0};
        sd3_options options = kinds[i];
        options.allocator = allocator_of(&lender);
        options.memory_limit = 12 * MIB;
        sd3_session *session = create(options);
        sd3_status status =
            options.engine == SD3_ENGINE_PAIRWISE
                ? sd3_access(session, 0, SD3_WRITE, 0, SD3_MAX_ACCESS_SIZE)
                : sd3_submit_strided_loop(session,
                                          &(sd3_strided_loop){.iterations = 1 << 30,
                                                              .streams = streams,
                                                              .stream_count = COUNT_OF(streams)});
        sd3_profile *profile;
        assert_true(status == SD3_OK || status == SD3_E_MEMORY_LIMIT);
        assert_int_equal(sd3_take_profile(session, &profile), SD3_E_MEMORY_LIMIT);
        assert_false(profile->complete);
        assert_true(lender.most_lent <= options.memory_limit);
        sd3_profile_destroy(profile);
        sd3_session_destroy(session);
    }
}

struct nesting {
    sd3_session *inner;
    uint64_t plays;
};

/* Between its messages it uses another session, and a writer, which has no allocator. */
static sd3_status play_and_use_others(void *context, sd3_receiver *receive, void *target)
{
    struct nesting *nesting = context;
    const sd3_event step[] = {{SD3_ITER}, {SD3_READ, 0, 64, 8}, {SD3_WRITE, 1, 64, 8}};
    const sd3_message message = {.as.events = {step, COUNT_OF(step)}};
    sd3_status status = receive(target, &message);
    scatter(nesting->inner, 300 * ++nesting->plays);

    FILE *file = tmpfile();
    sd3_writer *writer = NULL;
    REQUIRE(file && sd3_writer_create(file, SD3_TRACE_BINARY, &writer) == SD3_OK);
    REQUIRE(sd3_writer_put(writer, &(sd3_message){.as.events = {step + 1, 2}}) == SD3_OK);
    sd3_writer_destroy(writer);
    fclose(file);
    return status;
}

static void a_block_may_use_another_session(void **state)
{
    (void)state;
    struct lender lenders[2] = {0};
    sd3_session *outer = create((sd3_options){.allocator = allocator_of(&lenders[0])});
    struct nesting nesting = {create((sd3_options){.allocator = allocator_of(&lenders[1])})};
    sd3_begin_loop(outer, 0);
    assert_int_equal(sd3_submit_repeat(outer, &(sd3_repeat){100, play_and_use_others, &nesting}),
                     SD3_OK);
    assert_int_equal(sd3_memory_in_use(outer), lenders[0].lent);
    assert_int_equal(sd3_memory_in_use(nesting.inner), lenders[1].lent);
    sd3_session_destroy(outer);

    sd3_session *alone = create(kinds[0]);
    for (uint64_t play = 1; play <= nesting.plays; play++)
        scatter(alone, 300 * play);
    expect_same(finish(nesting.inner), finish(alone));
    assert_true(lenders[0].lent == 0 && lenders[1].lent == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_count_is_what_the_allocator_has_lent),
                                       cmocka_unit_test(half_an_allocator_is_refused),
                                       cmocka_unit_test(a_thread_that_ends_gives_all_back),
                                       cmocka_unit_test(the_limit_leaves_a_true_part),
                                       cmocka_unit_test(one_huge_event_stays_within_the_limit),
                                       cmocka_unit_test(a_block_may_use_another_session)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
