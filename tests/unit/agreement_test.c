/*
 * The oracle, `pairwise`, and `sd3` with any number of workers give the same profile, however the
 * events are submitted and wherever the profile is taken.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of scenarios of each style.
 */
#include "base/compiler.h"
#include "support/churn.h"
#include "support/feed.h"
#include "support/oracle.h"
#include "support/profile_text.h"
#include "support/random.h"
#include "support/scenario.h"

#include <sd3/trace.h>

#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    /* In a list of events: take a profile here. One is always taken at the end. */
    TAKE_PROFILE = 1000,
    DEFAULT_COUNT = 100,
    /* With fewer scenarios, a path may go unused by chance. */
    COUNT_THAT_COVERS = 20,
    WEIGHT_OF_LONG = 20, /* A long scenario counts as this many. */
    /* Shrinking gives up after running this many events. */
    SHRINK_BUDGET = 30000000
};

struct setup {
    sd3_options options;
    enum feed feed;
    bool churns;
};

/* What a session made of a list of events. */
struct outcome {
    char *profiles;
    sd3_statistics statistics;
    size_t strided_loops;
};

static const int fatal_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM};
static struct sigaction first_actions[NSIG]; /* A sanitizer's, or the defaults. */
static char current_case[200];
static size_t current_case_length;

/* Passes the signal on to the action that the process started with. A fault recurs by itself. */
static void name_current_case(int signal_number)
{
    (void)!write(STDERR_FILENO, current_case, current_case_length);
    sigaction(signal_number, &first_actions[signal_number], NULL);
    if (signal_number == SIGINT || signal_number == SIGTERM)
        raise(signal_number);
}

static void set_current_case(uint64_t seed, struct setup setup)
{
    current_case_length = (size_t)snprintf(
        current_case, sizeof current_case,
        "SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails: engine %s, %u jobs, through %s%s\n",
        seed, setup.options.engine == SD3_ENGINE_SD3 ? "sd3" : "pairwise", setup.options.jobs,
        feed_name(setup.feed), setup.churns ? ", churning" : "");
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = name_current_case}, NULL);
}

static void print_profile(FILE *out, const sd3_profile *profile)
{
    char *text = profile_text(profile);
    fputs(text, out);
    free(text);
}

static char *run_oracle(const event_list *events)
{
    char *profiles;
    size_t size;
    FILE *out = open_memstream(&profiles, &size);
    REQUIRE(out != NULL);
    struct oracle *oracle = oracle_create();
    for (size_t i = 0; i <= events->count; i++)
        if (i == events->count || events->items[i].kind == TAKE_PROFILE)
            print_profile(out, oracle_profile(oracle));
        else
            oracle_apply(oracle, &events->items[i]);
    oracle_destroy(oracle);
    REQUIRE(fclose(out) == 0);
    return profiles;
}

static struct outcome run_session(const event_list *events, struct setup setup)
{
    struct outcome outcome = {0};
    size_t size;
    FILE *out = open_memstream(&outcome.profiles, &size);
    sd3_session *session = NULL;
    churns = setup.churns;
    REQUIRE(out && sd3_session_create(&setup.options, &session) == SD3_OK);
    scenario_name_variables(session);
    for (size_t start = 0, end = 0; end <= events->count; end++) {
        if (end < events->count && events->items[end].kind != TAKE_PROFILE)
            continue;
        outcome.strided_loops +=
            feed_events(session, setup.feed, events->items + start, end - start);
        start = end + 1;
        sd3_profile *profile;
        if (sd3_take_profile(session, &profile) == SD3_OK)
            print_profile(out, profile);
        else
            fprintf(out, "error: %s\n", sd3_session_error(session));
        sd3_profile_destroy(profile);
    }
    sd3_get_statistics(session, &outcome.statistics);
    sd3_session_destroy(session);
    REQUIRE(fclose(out) == 0);
    return outcome;
}

/* If they disagree and `report` is not NULL, says how. */
static bool agrees_with_oracle(const event_list *events, struct setup setup, FILE *report)
{
    char *expected = run_oracle(events);
    char *actual = run_session(events, setup).profiles;
    bool agrees = strcmp(expected, actual) == 0;
    if (!agrees && report)
        print_first_difference(report, expected, actual);
    free(expected);
    free(actual);
    return agrees;
}

/* Which events to leave out: those from `first` up to `end`, of one site or of any. */
struct cut {
    size_t first, end;
    const sd3_event *like;
};

/* Also leaves out what the cut has made unbalanced. */
static event_list without(const event_list *events, struct cut cut)
{
    event_list rest = {0};
    REQUIRE(ARRAY_RESERVE(rest, events->count + 1));
    size_t depth = 0;
    for (size_t i = 0; i < events->count; i++) {
        sd3_event event = events->items[i];
        bool alike = !cut.like || (event.kind == cut.like->kind && event.id == cut.like->id);
        bool needs_loop = event.kind == SD3_ITER || event.kind == SD3_END_LOOP ||
                          (event.kind == SD3_HAZARD && event.size == SD3_HAZARD_EARLY_EXIT);
        if ((i >= cut.first && i < cut.end && alike) || (needs_loop && !depth))
            continue;
        depth += event.kind == SD3_BEGIN;
        depth -= event.kind == SD3_END_LOOP;
        rest.items[rest.count++] = event;
    }
    return rest;
}

struct shrinker {
    event_list *events;
    struct setup setup;
    size_t events_run;
};

/* Makes the cut if the disagreement survives it. */
static bool try_cut(struct shrinker *shrinker, struct cut cut)
{
    shrinker->events_run += shrinker->events->count;
    if (shrinker->events_run > SHRINK_BUDGET)
        return false;
    event_list rest = without(shrinker->events, cut);
    bool better =
        rest.count < shrinker->events->count && !agrees_with_oracle(&rest, shrinker->setup, NULL);
    free(better ? shrinker->events->items : rest.items);
    if (better)
        *shrinker->events = rest;
    return better;
}

/* Where the invocation or iteration that starts at `first` ends. */
static size_t end_of_unit(const event_list *events, size_t first)
{
    bool whole_loop = events->items[first].kind == SD3_BEGIN;
    size_t depth = 0;
    for (size_t i = first + 1; i < events->count; i++) {
        uint32_t kind = events->items[i].kind;
        if (!depth && (kind == SD3_END_LOOP || (kind == SD3_ITER && !whole_loop)))
            return i + whole_loop;
        depth += kind == SD3_BEGIN;
        depth -= kind == SD3_END_LOOP;
    }
    return events->count;
}

/* Cuts whole loops, iterations and streams before single events, so that strides stay strides. */
static void shrink(event_list *events, struct setup setup)
{
    struct shrinker shrinker = {events, setup, 0};
    for (size_t size = events->count / 2; size; size /= 2)
        while (size < events->count &&
               try_cut(&shrinker, (struct cut){events->count - size, SIZE_MAX, NULL}))
            continue;
    for (size_t i = 0; i < events->count; i++)
        while (i < events->count && events->items[i].kind == SD3_BEGIN &&
               try_cut(&shrinker, (struct cut){i, end_of_unit(events, i), NULL}))
            continue;
    for (size_t i = 0; i < events->count; i++) {
        size_t first = 0;
        while (events->items[first].kind != events->items[i].kind ||
               events->items[first].id != events->items[i].id)
            first++;
        if (first == i && try_cut(&shrinker, (struct cut){i, SIZE_MAX, &events->items[i]}))
            i--;
    }
    for (size_t i = events->count; i--;)
        if (i < events->count && events->items[i].kind == SD3_ITER)
            try_cut(&shrinker, (struct cut){i, end_of_unit(events, i), NULL});
    for (size_t i = events->count; i--;)
        try_cut(&shrinker, (struct cut){i, i + 1, NULL});
}

static void save_trace(const event_list *events, const char *path)
{
    FILE *file = fopen(path, "w");
    sd3_writer *writer = NULL;
    REQUIRE(file && sd3_writer_create(file, SD3_TRACE_TEXT, &writer) == SD3_OK);
    for (size_t i = 0, written = 0; i < events->count; i++) {
        if (events->items[i].kind == TAKE_PROFILE) {
            fprintf(stderr, "  a profile is taken after event %zu\n", written);
            continue;
        }
        sd3_writer_put(writer, &(sd3_message){.as.events = {&events->items[i], 1}});
        written++;
    }
    REQUIRE(sd3_writer_finish(writer) == SD3_OK && fclose(file) == 0);
    sd3_writer_destroy(writer);
}

static void explain_failure(event_list *events, struct setup setup, const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "failed-%s.trace", name);
    shrink(events, setup);
    fprintf(stderr, "Shrunk to %zu events, in %s:\n", events->count, path);
    agrees_with_oracle(events, setup, stderr);
    save_trace(events, path);
}

/* Half of all scenarios run undisturbed, since taking a profile flushes the engine. */
static event_list scenario_with_profiles(enum scenario_style style, uint64_t seed)
{
    event_list events = scenario_generate(style, seed);
    struct random random = {seed};
    if (seed % 2)
        scenario_add_variables(&events, seed);
    for (int64_t left = RANDOM_PICK(&random, 0, 0, 0, 1, 2, 5); left > 0; left--) {
        size_t at = random_below(&random, events.count);
        REQUIRE(ARRAY_RESERVE(events, events.count + 1));
        memmove(events.items + at + 1, events.items + at,
                (events.count++ - at) * sizeof(sd3_event));
        events.items[at] = (sd3_event){.kind = TAKE_PROFILE};
    }
    return events;
}

/* By way of submitting, summed over all scenarios that `sd3` ran on one thread. */
struct coverage {
    struct outcome of[FEED_COUNT];
};

static void add_coverage(struct outcome *sum, const struct outcome *outcome)
{
    sum->strided_loops += outcome->strided_loops;
    sum->statistics.strided_bytes += outcome->statistics.strided_bytes;
    sum->statistics.run_splits += outcome->statistics.run_splits;
    sum->statistics.run_merges += outcome->statistics.run_merges;
    sum->statistics.point_lines += outcome->statistics.point_lines;
}

static bool check_scenario(enum scenario_style style, const char *name, uint64_t seed,
                           struct coverage *coverage)
{
    const struct setup setups[] = {{{SD3_ENGINE_PAIRWISE, 1}, seed % FEED_COUNT},
                                   {{SD3_ENGINE_SD3, 1}, FEED_CALLS},
                                   {{SD3_ENGINE_SD3, 1}, FEED_BATCHES},
                                   {{SD3_ENGINE_SD3, 1}, FEED_STRIDED},
                                   {{SD3_ENGINE_SD3, 1}, FEED_PACKED},
                                   {{SD3_ENGINE_SD3, 2}, seed % FEED_COUNT, true},
                                   {{SD3_ENGINE_SD3, 3}, (seed + 1) % FEED_COUNT},
                                   {{SD3_ENGINE_SD3, 8}, (seed + 2) % FEED_COUNT}};
    event_list events = scenario_with_profiles(style, seed);
    char *expected = run_oracle(&events);
    bool agrees = true;
    for (size_t i = 0; agrees && i < COUNT_OF(setups); i++) {
        set_current_case(seed, setups[i]);
        struct outcome outcome = run_session(&events, setups[i]);
        agrees = strcmp(expected, outcome.profiles) == 0;
        if (!agrees) {
            fputs(current_case, stderr);
            print_first_difference(stderr, expected, outcome.profiles);
            explain_failure(&events, setups[i], name);
        }
        if (setups[i].options.engine == SD3_ENGINE_SD3 && setups[i].options.jobs == 1)
            add_coverage(&coverage->of[setups[i].feed], &outcome);
        free(outcome.profiles);
    }
    free(expected);
    free(events.items);
    return agrees;
}

enum {
    USES_RUNS = 1,
    USES_POINTS = 2
};

static void check_style(enum scenario_style style, const char *name, unsigned paths)
{
    uint64_t first = first_seed();
    uint64_t count = case_count(DEFAULT_COUNT);
    uint64_t weight = style == STYLE_LONG ? WEIGHT_OF_LONG : 1;
    struct coverage coverage = {0};
    churned_unpackings = churned_packed_renumberings = 0;
    for (uint64_t i = 0; i * weight < count; i++)
        assert_true(check_scenario(style, name, first + i, &coverage));
    if (count < COUNT_THAT_COVERS)
        return;

    for (size_t feed = 0; feed < FEED_COUNT; feed++) {
        const sd3_statistics *sum = &coverage.of[feed].statistics;
        print_message("%s: %" PRIu64 " strided bytes, %" PRIu64 " splits, %" PRIu64
                      " merges, %" PRIu64 " point lines\n",
                      feed_name(feed), sum->strided_bytes, sum->run_splits, sum->run_merges,
                      sum->point_lines);
        if (paths & USES_RUNS) {
            assert_true(sum->strided_bytes > 1000 * count);
            assert_true(sum->run_splits > count);
            assert_true(sum->run_merges > 0);
        }
        if (paths & USES_POINTS)
            assert_true(sum->point_lines > count);
    }
    if (paths & USES_POINTS)
        assert_true(churned_unpackings > count && churned_packed_renumberings > count);
    if (paths & USES_RUNS)
        assert_true(coverage.of[FEED_STRIDED].strided_loops > count);
}

static void sweeps(void **state)
{
    (void)state;
    check_style(STYLE_SWEEPS, __func__, USES_RUNS);
}

static void strides(void **state)
{
    (void)state;
    check_style(STYLE_STRIDES, __func__, USES_RUNS);
}

static void mixed(void **state)
{
    (void)state;
    check_style(STYLE_MIXED, __func__, USES_RUNS | USES_POINTS);
}

static void points(void **state)
{
    (void)state;
    check_style(STYLE_POINTS, __func__, USES_POINTS);
}

static void deep(void **state)
{
    (void)state;
    check_style(STYLE_DEEP, __func__, USES_POINTS);
}

static void long_running(void **state)
{
    (void)state;
    check_style(STYLE_LONG, __func__, USES_POINTS);
}

/* An argument names the one style to run. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sweeps), cmocka_unit_test(strides),
                                       cmocka_unit_test(mixed),  cmocka_unit_test(points),
                                       cmocka_unit_test(deep),   cmocka_unit_test(long_running)};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], NULL, &first_actions[fatal_signals[i]]);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
