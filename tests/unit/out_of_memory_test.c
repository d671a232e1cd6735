/*
 * Whichever allocation or thread creation fails, a session gives the right profile or an error.
 * After running out of memory it gives a profile in which every dependence is true.
 */
#include "base/compiler.h"
#include "support/churn.h"
#include "support/faults.h"
#include "support/feed.h"
#include "support/lender.h"
#include "support/partial.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <sd3/report.h>

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    SCENARIOS = 3,
    /* In a long run, every allocation up to this one is failed in turn; after that, ever fewer. */
    EVERY_ONE_UP_TO = 40
};

enum way {
    MALLOC_FAILS_ONCE,
    HOOK_FAILS_ONCE,
    HOOK_FAILS_FOR_GOOD,
    THREAD_FAILS
};

struct trial {
    sd3_options options;
    event_list events;
    bool repeats; /* The events are the step of a time loop. */
    enum way way;
    long turn; /* That fails. */
    bool has_failed;
};

/* A second thread has a private array, an untraced call and a recurrence, and assumptions match. */
static void run_advised_loop(sd3_session *session)
{
    enum {
        LOOP = 50,
        ARRAY = 300,
        STORE,
        CALL
    };
    sd3_assume(session, SD3_ASSUME_PURE, "f");
    sd3_assume(session, SD3_ASSUME_ABSENT, "seed");
    sd3_name_site(session, ARRAY, &(sd3_site_info){.flags = SD3_SITE_VARIABLE | SD3_SITE_WATCHED});
    sd3_name_site(session, STORE,
                  &(sd3_site_info){
                      .file = "b.c", .line = 3, .object = SD3_REF(ARRAY), .loop = SD3_REF(LOOP)});
    sd3_name_site(session, CALL, &(sd3_site_info){.variable = "f"});
    sd3_declare_variable(
        session, LOOP,
        &(sd3_variable_info){.name = "t", .role = SD3_ROLE_OBSERVED, .object = SD3_REF(ARRAY)});
    sd3_declare_variable(session, LOOP,
                         &(sd3_variable_info){.name = "seed", .role = SD3_ROLE_RECURRENCE});
    sd3_switch_thread(session, 1);
    sd3_alloc(session, ARRAY, 64, 16);
    sd3_begin_loop(session, LOOP);
    for (int i = 0; i < 3; i++) {
        sd3_iter(session);
        sd3_access(session, STORE, SD3_WRITE, 64, 8);
        sd3_report_hazard(session, CALL, SD3_HAZARD_UNTRACED);
    }
    sd3_end_loop(session);
    sd3_free(session, 68, 4);
    sd3_end_thread(session);
    sd3_switch_thread(session, 0);
}

static sd3_status play_step(void *context, sd3_receiver *receive, void *target)
{
    (void)context;
    const sd3_event step[] = {{SD3_ITER}, {SD3_BEGIN, 61}, {SD3_WRITE, 1, 512, 8}, {SD3_END_LOOP}};
    return receive(target, &(sd3_message){.as.events = {step, sizeof step / sizeof *step}});
}

static void run_repeat(sd3_session *session)
{
    sd3_begin_loop(session, 60);
    sd3_submit_repeat(session, &(sd3_repeat){5, play_step});
    sd3_end_loop(session);
}

/* A pragma over that loop, which has a finding, and a store in a critical section. */
static void declare_pragma(sd3_session *session)
{
    sd3_name_loop(session, 50, &(sd3_loop_info){.file = "b.c", .line = 2});
    const sd3_openmp_info facts[] = {
        {"#pragma omp for", "b.c", .line = 1, .flags = SD3_OPENMP_THREADS},
        {.file = "b.c", .line = 2, .end_line = 9, .kind = SD3_OPENMP_LOOP},
        {"unset", "b.c", .kind = SD3_OPENMP_PRIVATE, .flags = SD3_OPENMP_UNSET},
        {.file = "b.c", .line = 3, .end_line = 4, .kind = SD3_OPENMP_CRITICAL}};
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        sd3_declare_openmp(session, 0, &facts[i]);
}

static char *whole_text(const sd3_profile *profile)
{
    REQUIRE(profile && profile->pragma_count == 1 && profile->pragmas[0].outcome == SD3_REFUTED);
    char *records = profile_text(profile), *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out && fputs(records, out) >= 0 &&
            sd3_write_report(profile, SD3_REPORT_JSON, out) == SD3_OK && fclose(out) == 0);
    free(records);
    return text;
}

static sd3_status play_events(void *context, sd3_receiver *receive, void *target)
{
    const event_list *events = context;
    sd3_status status = receive(target, &(sd3_message){.as.events = {&(sd3_event){SD3_ITER}, 1}});
    return status ? status
                  : receive(target, &(sd3_message){.as.events = {events->items, events->count}});
}

static void run_program(sd3_session *session, struct trial *trial)
{
    sd3_name_site(session, 0, &(sd3_site_info){.name = "load", .file = "a.c"});
    sd3_name_loop(session, 0, &(sd3_loop_info){.name = "rows", .form = SD3_FORM_C_FOR});
    sd3_declare_variable(
        session, 0,
        &(sd3_variable_info){.name = "sum", .role = SD3_ROLE_REDUCTION, .op = SD3_OP_ADD});
    scenario_name_variables(session);
    declare_pragma(session);
    run_advised_loop(session);
    run_repeat(session);
    if (trial->repeats) {
        sd3_begin_loop(session, 600);
        sd3_access(session, 1, SD3_WRITE, 0, 4096);
        sd3_submit_repeat(session, &(sd3_repeat){4, play_events, &trial->events});
        sd3_end_loop(session);
    } else {
        /* The later feeds call malloc themselves. */
        long feeds = trial->way == MALLOC_FAILS_ONCE ? FEED_STRIDED : FEED_COUNT;
        feed_events(session, trial->turn % feeds, trial->events.items, trial->events.count);
    }
}

static sd3_status analyze(struct trial *trial, sd3_profile **profile)
{
    bool has_hook = trial->way == HOOK_FAILS_ONCE || trial->way == HOOK_FAILS_FOR_GOOD;
    struct lender lender = {trial->turn, trial->way == HOOK_FAILS_ONCE ? trial->turn : LONG_MAX};
    sd3_options options = trial->options;
    if (has_hook)
        options.allocator = allocator_of(&lender);
    else
        fail_in_turn(trial->way == THREAD_FAILS ? FAULT_THREAD : FAULT_MEMORY, trial->turn);

    sd3_session *session;
    sd3_status status = sd3_session_create(&options, &session);
    *profile = NULL;
    if (status == SD3_OK) {
        run_program(session, trial);
        status = sd3_take_profile(session, profile);
        assert_non_null(*profile);
        assert_true(status == SD3_OK || *sd3_session_error(session));
    }
    sd3_session_destroy(session);
    trial->has_failed = has_hook ? lender.requests >= trial->turn : stop_failing();
    assert_int_equal(lender.lent, 0);
    return status;
}

/* Returns the number of dependences in the partial profiles. */
static size_t fail_turn_by_turn(struct trial trial)
{
    sd3_profile *whole, *profile;
    assert_int_equal(analyze(&(struct trial){trial.options, trial.events, trial.repeats}, &whole),
                     SD3_OK);
    char *expected = whole_text(whole);
    assert_true(trial.options.shard_count || strstr(expected, " private(t)"));
    long spacing = trial.events.count ? (long)number_from_environment("SD3_TEST_SPACING", 8) : 0;
    size_t errors = 0, salvaged = 0;
    trial.has_failed = true;
    for (trial.turn = 1; trial.has_failed;
         trial.turn += 1 + trial.turn / EVERY_ONE_UP_TO * spacing) {
        sd3_status status = analyze(&trial, &profile);
        if (status == SD3_OK) {
            char *text = whole_text(profile);
            assert_string_equal(text, expected);
            free(text);
        } else {
            assert_int_equal(status, trial.way == THREAD_FAILS ? SD3_E_THREAD : SD3_E_MEMORY);
            errors++;
        }
        if (status && profile) {
            require_true_part(profile, whole);
            salvaged += profile->dependence_count;
        }
        sd3_profile_destroy(profile);
    }
    assert_true(errors > 0);
    free(expected);
    sd3_profile_destroy(whole);
    return salvaged;
}

static void exhausted_memory_leaves_only_true_dependences(void **state)
{
    uint64_t first = first_seed();
    size_t salvaged = 0;
    for (uint64_t seed = first; seed < first + SCENARIOS; seed++) {
        struct trial trial = {*(const sd3_options *)*state,
                              scenario_generate(seed % (STYLE_POINTS + 1), seed), seed % 5 == 2};
        scenario_add_variables(&trial.events, seed);
        if (trial.options.nests)
            scenario_add_annotations(&trial.events, seed);
        churns = seed == first;
        trial.way = seed % (HOOK_FAILS_FOR_GOOD + 1);
        salvaged += fail_turn_by_turn(trial);
        free(trial.events.items);
    }
    assert_true(salvaged > 0);
}

/* This run is short, so that every one of its allocations is failed. */
static void exhausted_memory_spoils_no_advice(void **state)
{
    sd3_event none = {0};
    for (enum way way = MALLOC_FAILS_ONCE; way <= HOOK_FAILS_FOR_GOOD; way++)
        fail_turn_by_turn((struct trial){*(const sd3_options *)*state, {&none, 0}, .way = way});
}

static void a_thread_that_cannot_start_is_an_error(void **state)
{
    (void)state;
    sd3_event none = {0};
    const sd3_options options[] = {{.jobs = 4}, {.jobs = 6, .states = true, .nests = true}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        fail_turn_by_turn((struct trial){options[i], {&none, 0}, .way = THREAD_FAILS});
}

/* The workers of a thread other than 0 start with its first event. */
static void a_thread_that_cannot_start_later_is_an_error(void **state)
{
    (void)state;
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(
        sd3_session_create(&(sd3_options){.jobs = 3, .only_thread = SD3_REF(1)}, &session), SD3_OK);
    fail_in_turn(FAULT_THREAD, 2);
    sd3_switch_thread(session, 1);
    assert_int_equal(sd3_access(session, 0, SD3_READ, 0, 8), SD3_E_THREAD);
    assert_true(stop_failing());
    assert_int_equal(sd3_take_profile(session, &profile), SD3_E_THREAD);
    assert_null(profile);
    sd3_session_destroy(session);
}

int main(void)
{
    sd3_options pairwise = {SD3_ENGINE_PAIRWISE, 0}, alone = {SD3_ENGINE_SD3, 0},
                with_workers = {SD3_ENGINE_SD3, 2}, with_states = {.states = true},
                with_nests = {.jobs = 2, .nests = true}, with_all = {.states = true, .nests = true},
                one_shard = {.shard = 1, .shard_count = 2},
                with_all_threads = {.jobs = 5, .states = true, .nests = true};
    const struct CMUnitTest tests[] = {
        {"pairwise", exhausted_memory_leaves_only_true_dependences, NULL, NULL, &pairwise},
        {"sd3", exhausted_memory_leaves_only_true_dependences, NULL, NULL, &alone},
        {"sd3 with workers", exhausted_memory_leaves_only_true_dependences, NULL, NULL,
         &with_workers},
        {"sd3 with states", exhausted_memory_leaves_only_true_dependences, NULL, NULL,
         &with_states},
        {"sd3 with nests", exhausted_memory_leaves_only_true_dependences, NULL, NULL, &with_nests},
        {"one shard", exhausted_memory_leaves_only_true_dependences, NULL, NULL, &one_shard},
        {"advice", exhausted_memory_spoils_no_advice, NULL, NULL, &with_all},
        {"advice with threads", exhausted_memory_spoils_no_advice, NULL, NULL, &with_all_threads},
        {"advice by pairwise", exhausted_memory_spoils_no_advice, NULL, NULL, &pairwise},
        cmocka_unit_test(a_thread_that_cannot_start_is_an_error),
        cmocka_unit_test(a_thread_that_cannot_start_later_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
