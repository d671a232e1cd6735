/*
 * What other threads, signals and `fork` may do to a session. Each cancelled call here would run
 * for hours, so a test that ends has passed.
 */
#include "base/compiler.h"
#include "support/harness.h"

#include <sd3/sd3.h>

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define ENDLESS (UINT64_C(1) << 39)

enum {
    MICROSECONDS_TO_CANCEL = 10000
};

static sd3_session *create(sd3_options options)
{
    sd3_session *session;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    return session;
}

static sd3_status run_recurrence(sd3_session *session, uint64_t iterations)
{
    sd3_begin_loop(session, 9);
    for (uint64_t i = 0; i < iterations && sd3_iter(session) == SD3_OK; i++) {
        sd3_access(session, 8, SD3_READ, ENDLESS * 64 + 8 * i, 8);
        sd3_access(session, 9, SD3_WRITE, ENDLESS * 64 + 8 * i + 8, 8);
    }
    return sd3_end_loop(session);
}

static sd3_status predicted_calls(sd3_session *session)
{
    return run_recurrence(session, ENDLESS);
}

static sd3_status empty_loops(sd3_session *session)
{
    while (sd3_begin_loop(session, 0) == SD3_OK && sd3_iter(session) == SD3_OK)
        sd3_end_loop(session);
    return sd3_iter(session);
}

/* A wide access that overlaps itself is analyzed trip by trip. */
static sd3_status strided_loop(sd3_session *session, uint32_t loop)
{
    const sd3_stream streams[] = {{SD3_WRITE, 0, 0, 2 << 20, 1}, {SD3_READ, 1, 0, 8, 0}};
    return sd3_submit_strided_loop(session, &(sd3_strided_loop){.loop = loop,
                                                                .iterations = ENDLESS,
                                                                .streams = streams,
                                                                .stream_count = COUNT_OF(streams)});
}

static sd3_status long_strided_loop(sd3_session *session)
{
    return strided_loop(session, 0);
}

static sd3_status long_bare_loop(sd3_session *session)
{
    return strided_loop(session, SD3_NO_LOOP);
}

static sd3_status long_nest(sd3_session *session)
{
    const sd3_nest_event events[] = {{SD3_BEGIN, 0},
                                     {SD3_ITER, .size = 1 << 30},
                                     {SD3_BEGIN, 1},
                                     {SD3_ITER, .size = 8},
                                     {SD3_WRITE, 0, 0, 300, {7, 1}},
                                     {SD3_READ, 1, 0, 8, {3, 11}},
                                     {SD3_END_LOOP},
                                     {SD3_END_LOOP}};
    return sd3_submit_nest(session, &(sd3_nest){events, COUNT_OF(events)});
}

static sd3_status play_step(void *count, sd3_receiver *receive, void *target)
{
    static const sd3_event step[] = {{SD3_ITER}, {SD3_WRITE, 0, 0, 8}, {SD3_ITER}, {SD3_ITER}};
    return *(size_t *)count ? receive(target, &(sd3_message){.as.events = {step, *(size_t *)count}})
                            : SD3_OK;
}

static sd3_status repeat(sd3_session *session, size_t count)
{
    sd3_begin_loop(session, 0);
    return sd3_submit_repeat(session, &(sd3_repeat){ENDLESS / 2, play_step, &count});
}

static sd3_status long_repeat(sd3_session *session)
{
    return repeat(session, 4);
}

static sd3_status repeat_on_tape(sd3_session *session)
{
    return repeat(session, 2);
}

static sd3_status empty_repeat(sd3_session *session)
{
    return repeat(session, 0);
}

static sd3_status long_range(sd3_session *session)
{
    return sd3_access(session, 0, SD3_WRITE, 0, 1 << 28);
}

static void *cancel_soon(void *session)
{
    usleep(MICROSECONDS_TO_CANCEL);
    REQUIRE(sd3_memory_in_use(session) > 0);
    sd3_cancel(session);
    return NULL;
}

static void expect_cancelled(sd3_session *session)
{
    sd3_profile *profile;
    assert_int_equal(sd3_take_profile(session, &profile), SD3_E_CANCELLED);
    assert_false(profile->complete);
    const sd3_dependence *earlier = sd3_find_carried(profile, 9, SD3_RAW, 9, 8);
    assert_true(earlier && earlier->min_distance == 1 && earlier->max_distance == 1);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
}

static sd3_session *create_with_a_dependence(sd3_options options)
{
    sd3_session *session = create(options);
    sd3_profile *profile;
    run_recurrence(session, 100);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_profile_destroy(profile);
    return session;
}

static void another_thread_cancels_long_work(void **state)
{
    (void)state;
    const sd3_options plain = {0}, workers = {.jobs = 2}, pairwise = {SD3_ENGINE_PAIRWISE},
                      followed = {.jobs = 2, .states = true};
    const struct {
        sd3_status (*run)(sd3_session *session);
        sd3_options options;
    } cases[] = {
        {predicted_calls, plain},   {predicted_calls, followed}, {empty_loops, plain},
        {long_strided_loop, plain}, {long_bare_loop, workers},   {long_nest, workers},
        {long_nest, pairwise},      {long_repeat, plain},        {repeat_on_tape, followed},
        {empty_repeat, pairwise},   {long_range, pairwise}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sd3_session *session = create_with_a_dependence(cases[i].options);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, cancel_soon, session), 0);
        sd3_status status = cases[i].run(session);
        assert_true(status == SD3_OK || status == SD3_E_CANCELLED);
        pthread_join(thread, NULL);
        expect_cancelled(session);
    }
}

static void cancelling_between_calls_keeps_what_was_held_back(void **state)
{
    (void)state;
    for (sd3_engine engine = SD3_ENGINE_SD3; engine <= SD3_ENGINE_PAIRWISE; engine++) {
        sd3_session *session = create((sd3_options){engine, 2});
        run_recurrence(session, 5);
        sd3_cancel(session);
        assert_int_equal(sd3_submit(session, NULL, 0), SD3_E_CANCELLED);
        expect_cancelled(session);
    }
    sd3_cancel(NULL);
}

static sd3_session *_Atomic interrupted;

static void on_alarm(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): sd3.h allows it. */
    sd3_cancel(interrupted);
}

static void a_signal_handler_cancels(void **state)
{
    (void)state;
    interrupted = create_with_a_dependence((sd3_options){.jobs = 2});
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = MICROSECONDS_TO_CANCEL}, NULL);
    assert_int_equal(long_bare_loop(interrupted), SD3_E_CANCELLED);
    expect_cancelled(interrupted);
}

/* With this thread blocking it too, only a worker could take the signal,
   and that would be fatal. */
static void workers_take_no_signal(void **state)
{
    (void)state;
    sd3_session *session = create((sd3_options){.jobs = 5, .nests = true});
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    kill(getpid(), SIGUSR1);
    assert_int_equal(run_recurrence(session, 100000), SD3_OK);
    sd3_session_destroy(session);
    assert_int_equal(sigtimedwait(&signals, NULL, &(struct timespec){0}), SIGUSR1);
}

static sd3_status scatter(sd3_session *session)
{
    sd3_status status = SD3_OK;
    for (uint64_t i = 0; i < 200000 && !status; i++)
        status = sd3_access(session, 0, SD3_WRITE, hash_u64(i) >> 48, 1);
    return status;
}

static bool gives_profile(sd3_session *session, sd3_status expected)
{
    sd3_profile *profile;
    bool is_right = scatter(session) == expected &&
                    sd3_take_profile(session, &profile) == expected &&
                    (expected ? !profile : profile->complete);
    if (is_right)
        sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return is_right;
}

static void a_child_may_use_only_sessions_without_workers(void **state)
{
    (void)state;
    const sd3_options kinds[] = {
        {.jobs = 1, .nests = true}, {.jobs = 3}, {.jobs = 2, .nests = true}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        sd3_session *session = create(kinds[i]), *unused = create(kinds[i]);
        assert_int_equal(scatter(session), SD3_OK);
        pid_t child = fork();
        if (child == 0) {
            sd3_session_destroy(unused);
            _exit(!gives_profile(session, kinds[i].jobs > 1 ? SD3_E_THREAD : SD3_OK));
        }
        assert_true(gives_profile(session, SD3_OK));
        sd3_session_destroy(unused);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

/* The parent has no threads by now, so ThreadSanitizer allows the child some. */
static void a_child_may_start_workers_of_its_own(void **state)
{
    (void)state;
    sd3_session_destroy(create((sd3_options){.jobs = 2}));
    pid_t child = fork();
    if (child == 0)
        _exit(!gives_profile(create((sd3_options){.jobs = 2}), SD3_OK));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_thread_cancels_long_work),
        cmocka_unit_test(cancelling_between_calls_keeps_what_was_held_back),
        cmocka_unit_test(a_signal_handler_cancels),
        cmocka_unit_test(workers_take_no_signal),
        cmocka_unit_test(a_child_may_use_only_sessions_without_workers),
        cmocka_unit_test(a_child_may_start_workers_of_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
