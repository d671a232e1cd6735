/* A strided loop with SD3_NO_LOOP means its accesses, in the iteration that holds it. */
#include "unit.h"

#include "support/harness.h"
#include "support/profile_text.h"
#include "support/random.h"

#include <sd3/sd3.h>

#include <string.h>

enum {
    MOST_STREAMS = 4,
    STEPS = 60
};

static void submit_bare_loop(sd3_session *session, struct random *random, bool is_whole)
{
    sd3_stream streams[MOST_STREAMS];
    sd3_strided_loop loop = {SD3_NO_LOOP, (uint32_t)random_between(random, 1, MOST_STREAMS),
                             streams, (uint64_t)RANDOM_PICK(random, 0, 1, 2, 30, 100), 5};
    int64_t usual_step = RANDOM_PICK(random, 8, 8, -8, 64, 4);
    for (uint32_t i = 0; i < loop.stream_count; i++) {
        sd3_stream *stream = &streams[i];
        stream->kind = random_one_in(random, 3) ? SD3_WRITE : SD3_READ;
        stream->site = (uint32_t)random_below(random, 6);
        stream->address = (uint64_t)RANDOM_PICK(random, 0x10000, 0x10000, 0x20000);
        stream->address += (uint64_t)RANDOM_PICK(random, 0, 0, 4, 8, 16, 800);
        stream->size = (uint64_t)RANDOM_PICK(random, 8, 8, 8, 4, 0);
        stream->step = random_one_in(random, 5) ? RANDOM_PICK(random, 0, 16) : usual_step;
    }
    if (is_whole) {
        sd3_submit_strided_loop(session, &loop);
        return;
    }
    for (uint64_t k = 0; k < loop.iterations; k++)
        for (const sd3_stream *s = streams; s < streams + loop.stream_count; s++)
            sd3_access(session, s->site, s->kind, s->address + k * (uint64_t)s->step, s->size);
    sd3_work(session, loop.work);
}

/* Iterations often repeat the one before, so that the engine gathers them. */
static char *profile_of(uint64_t seed, bool is_whole)
{
    sd3_session *session;
    sd3_profile *profile;
    struct random random = {seed};
    uint32_t depth = 0;
    assert_int_equal(sd3_session_create(&(sd3_options){.jobs = 1}, &session), SD3_OK);
    for (unsigned step = 0; step < STEPS; step++) {
        if (depth < 3 && random_one_in(&random, 3))
            sd3_begin_loop(session, depth++);
        struct random body = random_fork(&random);
        for (int64_t left = RANDOM_PICK(&random, 1, 1, 2, 20); left > 0; left--) {
            struct random again = body;
            if (depth > 0 && step % 4 != 0)
                sd3_iter(session);
            submit_bare_loop(session, &again, is_whole);
        }
        if (depth > 0 && random_one_in(&random, 3) && depth--)
            sd3_end_loop(session);
    }
    while (depth-- > 0)
        sd3_end_loop(session);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    char *text = profile_text(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return text;
}

static void whole_loops_give_the_profile_of_their_accesses(void **state)
{
    (void)state;
    uint64_t first = first_seed();
    for (uint64_t seed = first; seed - first < case_count(60); seed++) {
        char *expected = profile_of(seed, false), *actual = profile_of(seed, true);
        if (strcmp(expected, actual) != 0) {
            print_first_difference(stderr, expected, actual);
            fail_msg("seed %llu", (unsigned long long)seed);
        }
        free(expected);
        free(actual);
    }
}

static void a_thread_may_start_with_a_long_one(void **state)
{
    (void)state;
    const sd3_stream fill = {SD3_WRITE, 0, 0, 8, 8};
    sd3_session *session;
    sd3_statistics statistics;
    assert_int_equal(sd3_session_create(NULL, &session), SD3_OK);
    sd3_switch_thread(session, 1);
    sd3_submit_strided_loop(session, &(sd3_strided_loop){SD3_NO_LOOP, 1, &fill, 1000000});
    assert_int_equal(sd3_get_statistics(session, &statistics), SD3_OK);
    assert_int_equal(statistics.point_lines, 0);
    sd3_session_destroy(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_loops_give_the_profile_of_their_accesses),
        cmocka_unit_test(a_thread_may_start_with_a_long_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
