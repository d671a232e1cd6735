/*
 * A loaded profile gives the reports of the one that was saved, and a damaged one is refused or
 * harms no report.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of scenarios.
 */
#include "support/feed.h"
#include "support/profile_text.h"
#include "support/scenario.h"
#include "unit/unit.h"

#include <sd3/locality.h>
#include <sd3/merge.h>
#include <sd3/report.h>

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    NAMED_SITES = 211, /* All those of a scenario's variables and calls, and most others. */
    FIRST_OBJECT = 200,
    OBJECTS = 5,
    NAMED_LOOPS = 12
};

/* Some differ only in bytes that are not UTF-8. */
static const char *any_text(struct random *random)
{
    static const char *const texts[] = {"a",          "b",         "sum",
                                        "caf\xE9.c",  "caf\xE8.c", "x.f90",
                                        "\"\\\n\x01", "<b>&amp;",  "\xEF\xBF\xBD"};
    return texts[random_below(random, COUNT_OF(texts))];
}

static const char *maybe_text(struct random *random)
{
    return random_one_in(random, 2) ? any_text(random) : NULL;
}

static uint32_t below(struct random *random, uint32_t bound)
{
    return (uint32_t)random_below(random, bound);
}

static sd3_ref maybe_object(struct random *random)
{
    return random_one_in(random, 2) ? SD3_REF(FIRST_OBJECT + below(random, OBJECTS)) : 0;
}

static void name_site(sd3_session *session, uint32_t id, struct random *random)
{
    sd3_site_info info = {maybe_text(random)};
    info.file = maybe_text(random);
    info.function = maybe_text(random);
    info.variable = maybe_text(random);
    info.line = below(random, 9);
    info.column = below(random, 3);
    if (id - FIRST_OBJECT < OBJECTS) {
        info.flags = SD3_SITE_VARIABLE | below(random, 2 * SD3_SITE_STATIC);
    } else {
        info.flags = random_one_in(random, 4) ? SD3_SITE_MACHINE_CODE : 0;
        info.object = maybe_object(random);
        info.loop = below(random, NAMED_LOOPS);
        info.update = below(random, 3);
        info.needed_by = below(random, 3);
    }
    sd3_name_site(session, id, &info);
}

static void declare_variable(sd3_session *session, uint32_t loop, struct random *random)
{
    sd3_variable_info info = {any_text(random)};
    info.role = below(random, SD3_ROLE_OBSERVED + 1);
    info.step = info.role == SD3_ROLE_INDUCTION ? any_text(random) : NULL;
    info.op = info.role == SD3_ROLE_REDUCTION ? 1 + below(random, SD3_OP_OR) : SD3_OP_NONE;
    info.flags = below(random, SD3_VARIABLE_ALL_FLAGS) & ~(uint32_t)SD3_VARIABLE_POINTEE;
    info.flags &= below(random, SD3_VARIABLE_ALL_FLAGS);
    info.write_line = below(random, 9);
    info.read_line = below(random, 9);
    if (info.role == SD3_ROLE_OBSERVED)
        info.object = SD3_REF(FIRST_OBJECT + below(random, OBJECTS));
    sd3_declare_variable(session, loop, &info);
}

static void name_loop(sd3_session *session, uint32_t id, struct random *random)
{
    sd3_loop_info info = {maybe_text(random)};
    info.file = maybe_text(random);
    info.function = maybe_text(random);
    info.line = below(random, 9);
    info.column = below(random, 3);
    info.form = below(random, SD3_FORM_FORTRAN_DO + 1);
    info.parent = random_one_in(random, 2) ? id : below(random, NAMED_LOOPS);
    info.flags = random_one_in(random, 2) ? below(random, SD3_LOOP_ALL_FLAGS) : 0;
    info.fixed_levels = below(random, 3);
    info.affine_levels = below(random, 3);
    sd3_name_loop(session, id, &info);
    while (random_one_in(random, 2))
        declare_variable(session, id, random);
    if (random_one_in(random, 2))
        return;
    sd3_openmp_info fact = {any_text(random), info.file, .line = info.line, .column = info.column,
                            .flags = SD3_OPENMP_THREADS};
    sd3_declare_openmp(session, 2 * id, &fact);
    fact.kind = SD3_OPENMP_LOOP;
    fact.end_line = fact.end_column = 9;
    sd3_declare_openmp(session, 2 * id, &fact);
}

/* Hazards, work, gaps and more threads, among the events. */
static void feed_with_extras(sd3_session *session, const event_list *events, struct random *random)
{
    bool has_gaps = random_one_in(random, 4), has_hazards = random_one_in(random, 3);
    for (size_t i = 0; i < events->count; i++) {
        sd3_submit(session, &events->items[i], 1);
        sd3_event extra = {SD3_WORK, .size = below(random, 1000)};
        if (has_hazards && events->items[i].kind == SD3_ITER && random_one_in(random, 50))
            extra = (sd3_event){SD3_HAZARD, below(random, NAMED_SITES), 0,
                                extra.size % SD3_HAZARD_LATE_FREE};
        if (has_gaps && random_one_in(random, 2000))
            extra = (sd3_event){SD3_ACCESS_GAP};
        sd3_submit(session, &extra, 1);
    }
    if (random_one_in(random, 4)) {
        sd3_submit(session, &(sd3_event){SD3_THREAD, 3}, 1);
        feed_events(session, FEED_BATCHES, events->items, events->count / (1 + below(random, 2)));
    }
}

static sd3_profile *random_profile(uint64_t seed, enum scenario_style style)
{
    struct random random = {seed};
    event_list events = scenario_generate(style, seed);
    scenario_add_variables(&events, seed);
    scenario_add_annotations(&events, seed);
    sd3_session *session;
    REQUIRE(sd3_session_create(&(sd3_options){.states = seed % 2, .nests = seed % 3}, &session) ==
            SD3_OK);
    for (uint32_t id = 0; id < NAMED_SITES && seed % 7; id++)
        if (!random_one_in(&random, 4))
            name_site(session, id, &random);
    for (uint32_t id = 0; id < NAMED_LOOPS && seed % 7; id++)
        if (!random_one_in(&random, 4))
            name_loop(session, id, &random);
    while (random_one_in(&random, 2)) {
        const char *name = any_text(&random);
        sd3_assume(session, below(&random, 2), name);
    }
    feed_with_extras(session, &events, &random);
    sd3_profile *profile;
    if (sd3_take_profile(session, &profile) != SD3_OK)
        fail_msg("%s", sd3_session_error(session));
    sd3_session_destroy(session);
    free(events.items);
    return profile;
}

/* Destroys the profile. */
static sd3_profile *as_two_runs(sd3_profile *profile)
{
    sd3_profile *merged;
    sd3_problem problem;
    const sd3_named_profile runs[] = {{profile, "first\xFF"}, {profile, "second"}};
    if (sd3_merge_profiles(runs, COUNT_OF(runs), &merged, &problem) != SD3_OK)
        fail_msg("%s", problem.text);
    sd3_profile_destroy(profile);
    return merged;
}

/* The caller frees it. */
static char *report_of(const sd3_profile *profile, sd3_report_format format, unsigned cores)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_int_equal(sd3_write_report_with(profile, &(sd3_report_options){format, cores}, out),
                     SD3_OK);
    REQUIRE(fclose(out) == 0);
    return text;
}

static sd3_profile *load(const char *json, sd3_problem *problem)
{
    FILE *input = fmemopen((void *)json, strlen(json), "r");
    sd3_profile *profile;
    sd3_status status = sd3_load_profile(input, "p.json", &profile, problem);
    fclose(input);
    assert_true(status ? !profile && strncmp(problem->text, "p.json", 6) == 0 : profile != NULL);
    return profile;
}

#define EXPECT_SAME(field) assert_int_equal(saved->field, loaded->field)

static void expect_same_details(const sd3_loop_detail *saved, const sd3_loop_detail *loaded)
{
    EXPECT_SAME(ran);
    EXPECT_SAME(step);
    EXPECT_SAME(legality->simd.safelen);
    EXPECT_SAME(legality->interchange.refusal.kind);
    EXPECT_SAME(legality->doacross.depth);
}

/* Merging reads these, and a report may not. */
static void expect_same_facts(const sd3_loop *saved, const sd3_loop *loaded)
{
    EXPECT_SAME(info.flags);
    EXPECT_SAME(info.fixed_levels);
    EXPECT_SAME(info.affine_levels);
    EXPECT_SAME(empty_invocations);
    EXPECT_SAME(fewest_iterations);
    EXPECT_SAME(too_short);
    EXPECT_SAME(coverage);
    for (size_t i = 0; i < saved->variable_count; i++) {
        EXPECT_SAME(variables[i].clauses);
        assert_string_equal(saved->variables[i].info.name, loaded->variables[i].info.name);
    }
    for (size_t i = 0; i < saved->dependence_count; i++) {
        const sd3_dependence_detail *detail = saved->dependences[i].detail;
        for (size_t k = 0; detail && k < detail->vector_count; k++)
            for (size_t level = 0; level < detail->vectors[k].depth; level++)
                EXPECT_SAME(dependences[i].detail->vectors[k].components[level].directions);
    }
    if (saved->detail)
        expect_same_details(saved->detail, loaded->detail);
}

TEST(a_loaded_profile_gives_the_same_reports)
{
    for (uint64_t seed = first_seed(); seed < end_of_seeds(24); seed++) {
        sd3_profile *saved = random_profile(seed, seed % STYLE_LONG);
        if (seed % 11 < 3)
            saved = as_two_runs(saved);
        unsigned cores = (unsigned)(seed % 4);
        char *json = report_of(saved, SD3_REPORT_JSON, cores);
        sd3_problem problem;
        sd3_profile *loaded = load(json, &problem);
        if (!loaded)
            fail_msg("SD3_TEST_SEED=%" PRIu64 ": %s", seed, problem.text);
        for (sd3_report_format format = SD3_REPORT_TEXT; format <= SD3_REPORT_PATCH; format++) {
            char *expected = report_of(saved, format, cores),
                 *actual = report_of(loaded, format, 0);
            if (strcmp(expected, actual) != 0) {
                print_first_difference(stderr, expected, actual);
                fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in format %u", seed,
                         format);
            }
            free(expected);
            free(actual);
        }
        for (size_t i = 0; i < saved->loop_count; i++)
            expect_same_facts(&saved->loops[i], &loaded->loops[i]);
        sd3_profile_destroy(saved);
        sd3_profile_destroy(loaded);
        free(json);
    }
}

/* Changes a number, a boolean or a key, outside the dependences more often than chance would. */
static char *damaged(const char *json, struct random *random)
{
    static const char *const numbers[] = {"0",    "1",  "2",          "9",
                                          "null", "-1", "4294967295", "18446744073709551615"};
    size_t length = strlen(json);
    size_t reach =
        random_one_in(random, 4) ? length : (size_t)(strstr(json, "\"dependences\"") - json);
    const char *colon = strstr(json + random_below(random, reach), "\": ");
    const char *start = (colon ? colon : strstr(json, "\": ")) + 3, *end = start, *text;
    while (isalnum((unsigned char)*end))
        end++;
    if (end == start) {
        end = start -= 3;
        text = "_";
    } else if (*start == 't' || *start == 'f') {
        text = *start == 't' ? "false" : "true";
    } else {
        text = numbers[random_below(random, COUNT_OF(numbers))];
    }
    char *result;
    REQUIRE(asprintf(&result, "%.*s%s%s", (int)(start - json), json, text, end) > 0);
    return result;
}

static void expect_sound_reports(const sd3_profile *profile)
{
    for (sd3_report_format format = SD3_REPORT_TEXT; format <= SD3_REPORT_PATCH; format++) {
        char *report = report_of(profile, format, 0);
        sd3_problem problem;
        sd3_profile *again = format == SD3_REPORT_JSON ? load(report, &problem) : NULL;
        if (format == SD3_REPORT_JSON && !again)
            fail_msg("what loaded cannot be saved: %s", problem.text);
        sd3_profile_destroy(again);
        free(report);
    }
}

TEST(a_damaged_profile_is_refused_or_harmless)
{
    size_t loaded = 0, refused = 0;
    for (uint64_t seed = first_seed(); seed < end_of_seeds(4); seed++) {
        struct random random = {seed};
        sd3_profile *profile = random_profile(seed, STYLE_SWEEPS);
        char *json = report_of(profile, SD3_REPORT_JSON, 0);
        sd3_profile_destroy(profile);
        for (int round = 0; round < 40; round++) {
            char *text = damaged(json, &random);
            sd3_problem problem;
            profile = load(text, &problem);
            if (profile)
                expect_sound_reports(profile);
            loaded += profile != NULL;
            refused += profile == NULL;
            sd3_profile_destroy(profile);
            free(text);
        }
        free(json);
    }
    assert_true(loaded > 0 && refused > 0);
}

TEST(every_prefix_of_a_profile_is_truncated)
{
    static const char json[] = "{\"format\": 1, \"complete\": true, \"x\": -1.5e3, \"sites\": "
                               "[{\"name\": \"\\u00e9\"}, {}],"
                               " \"loops\": [], \"y\": [null, 12], \"dependences\": []}";
    for (size_t length = 1; length < sizeof json; length++) {
        FILE *input = fmemopen((void *)json, length, "r");
        sd3_profile *profile;
        assert_int_equal(sd3_load_profile(input, NULL, &profile, NULL),
                         length < strlen(json) ? SD3_E_TRUNCATED : SD3_OK);
        sd3_profile_destroy(profile);
        fclose(input);
    }
    assert_int_equal(sd3_load_profile(stdin, NULL, NULL, NULL), SD3_E_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_profile_gives_the_same_reports),
        cmocka_unit_test(a_damaged_profile_is_refused_or_harmless),
        cmocka_unit_test(every_prefix_of_a_profile_is_truncated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
