/*
 * Whichever allocation fails, a session gives SD3_E_MEMORY or the right profile, and never a wrong
 * one. The linker's --wrap sends the library's allocations here.
 */
#include "support/churn.h"
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <sd3/report.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
    SCENARIOS = 3,
    /* Every allocation up to this one is failed in turn; after that, ever fewer. */
    EVERY_ONE_UP_TO = 40
};

static atomic_long allocations_until_failure; /* Only the one that brings it to zero fails. */

static bool fails_now(void)
{
    return atomic_fetch_sub(&allocations_until_failure, 1) == 1;
}

#define WRAP(type, name, failure, parameters, arguments)        \
    type real_##name parameters __asm__("__real_" #name);       \
    type wrapped_##name parameters __asm__("__wrap_" #name);    \
    type wrapped_##name parameters                              \
    {                                                           \
        return fails_now() ? (failure) : real_##name arguments; \
    }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))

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
    REQUIRE(profile->pragma_count == 1 && profile->pragmas[0].outcome == SD3_REFUTED);
    char *records = profile_text(profile), *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out && fputs(records, out) >= 0 &&
            sd3_write_report(profile, SD3_REPORT_JSON, out) == SD3_OK && fclose(out) == 0);
    free(records);
    return text;
}

/* The profile's text, or NULL if memory ran out. `*reached` says whether an allocation failed. */
static char *analyze(const event_list *events, sd3_options options, long failing, bool *reached)
{
    sd3_session *session;
    sd3_profile *profile = NULL;
    allocations_until_failure = failing;
    sd3_status status = sd3_session_create(&options, &session);
    if (status == SD3_OK) {
        sd3_name_site(session, 0, &(sd3_site_info){.name = "load", .file = "a.c"});
        sd3_name_loop(session, 0, &(sd3_loop_info){.name = "rows", .form = SD3_FORM_C_FOR});
        sd3_declare_variable(
            session, 0,
            &(sd3_variable_info){.name = "sum", .role = SD3_ROLE_REDUCTION, .op = SD3_OP_ADD});
        scenario_name_variables(session);
        declare_pragma(session);
        run_advised_loop(session);
        run_repeat(session);
        feed_events(session, failing % 2 ? FEED_CALLS : FEED_BATCHES, events->items, events->count);
        status = sd3_take_profile(session, &profile);
    }
    sd3_session_destroy(session);
    *reached = atomic_exchange(&allocations_until_failure, 0) <= 0;

    if (status != SD3_OK) {
        assert_int_equal(status, SD3_E_MEMORY);
        assert_true(!profile || !profile->complete);
    }
    char *text = status == SD3_OK ? whole_text(profile) : NULL;
    sd3_profile_destroy(profile);
    return text;
}

static void fail_allocations_in_turn(const event_list *events, sd3_options options)
{
    bool reached;
    char *expected = analyze(events, options, 0, &reached);
    assert_non_null(strstr(expected ? expected : "", " private(t)"));
    long refusals = 0;
    for (long failing = 1; reached;
         failing += 1 + (events->count ? failing / EVERY_ONE_UP_TO * 8 : 0)) {
        char *text = analyze(events, options, failing, &reached);
        if (text)
            assert_string_equal(text, expected);
        refusals += !text;
        free(text);
    }
    assert_true(refusals > 0);
    free(expected);
}

static void exhausted_memory_is_an_error(void **state)
{
    uint64_t first = number_from_environment("SD3_TEST_SEED", 1);
    for (uint64_t seed = first; seed < first + SCENARIOS; seed++) {
        event_list events = scenario_generate(seed % (STYLE_MIXED + 1), seed);
        scenario_add_variables(&events, seed);
        if (((const sd3_options *)*state)->nests)
            scenario_add_annotations(&events, seed);
        churns = seed == first;
        fail_allocations_in_turn(&events, *(const sd3_options *)*state);
        free(events.items);
    }
}

/* This run is short, so that every one of its allocations is failed. */
static void exhausted_memory_spoils_no_advice(void **state)
{
    sd3_event none = {0};
    fail_allocations_in_turn(&(event_list){&none, 0}, *(const sd3_options *)*state);
}

int main(void)
{
    sd3_options pairwise = {SD3_ENGINE_PAIRWISE, 0}, alone = {SD3_ENGINE_SD3, 0},
                with_workers = {SD3_ENGINE_SD3, 2}, with_states = {.states = true},
                with_nests = {.jobs = 2, .nests = true}, with_all = {.states = true, .nests = true};
    const struct CMUnitTest tests[] = {
        {"pairwise", exhausted_memory_is_an_error, NULL, NULL, &pairwise},
        {"sd3", exhausted_memory_is_an_error, NULL, NULL, &alone},
        {"sd3 with workers", exhausted_memory_is_an_error, NULL, NULL, &with_workers},
        {"sd3 with states", exhausted_memory_is_an_error, NULL, NULL, &with_states},
        {"sd3 with nests", exhausted_memory_is_an_error, NULL, NULL, &with_nests},
        {"advice", exhausted_memory_spoils_no_advice, NULL, NULL, &with_all}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
