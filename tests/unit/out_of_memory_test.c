/*
 * Whichever allocation fails, a session gives SD3_E_MEMORY or the right profile, and never a wrong
 * one. The linker's --wrap sends the library's allocations here.
 */
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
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
        feed_events(session, failing % 2 ? FEED_CALLS : FEED_BATCHES, events->items, events->count);
        status = sd3_take_profile(session, &profile);
    }
    sd3_session_destroy(session);
    *reached = atomic_exchange(&allocations_until_failure, 0) <= 0;

    if (status != SD3_OK) {
        assert_int_equal(status, SD3_E_MEMORY);
        assert_true(!profile || !profile->complete);
    }
    char *text = status == SD3_OK ? profile_text(profile) : NULL;
    sd3_profile_destroy(profile);
    return text;
}

static void fail_allocations_in_turn(const event_list *events, sd3_options options)
{
    bool reached;
    char *expected = analyze(events, options, 0, &reached);
    assert_non_null(expected);
    long refusals = 0;
    for (long failing = 1; reached; failing += 1 + failing / EVERY_ONE_UP_TO * 8) {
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
        event_list events = scenario_generate(seed % 3 ? STYLE_MIXED : STYLE_STRIDES, seed);
        fail_allocations_in_turn(&events, *(const sd3_options *)*state);
        free(events.items);
    }
}

int main(void)
{
    sd3_options pairwise = {SD3_ENGINE_PAIRWISE, 0}, alone = {SD3_ENGINE_SD3, 0},
                with_workers = {SD3_ENGINE_SD3, 2};
    const struct CMUnitTest tests[] = {
        {"pairwise", exhausted_memory_is_an_error, NULL, NULL, &pairwise},
        {"sd3", exhausted_memory_is_an_error, NULL, NULL, &alone},
        {"sd3 with workers", exhausted_memory_is_an_error, NULL, NULL, &with_workers}};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
