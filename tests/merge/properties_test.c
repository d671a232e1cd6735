/* properties_test.c - merges of random runs, against one session that has seen them all. */
#include "merge/facts.h"
#include "merge/program.h"
#include "support/faults.h"
#include "support/profile_text.h"
#include "support/scenario.h"

#include <sd3/merge.h>
#include <sd3/report.h>

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    INPUTS = 3
};

static uint64_t seed;

#define FOR_SEEDS(count) for (seed = first_seed(); seed < first_seed() + case_count(count); seed++)

static sd3_profile *merge(const sd3_named_profile *parts, size_t count)
{
    sd3_profile *merged;
    sd3_problem problem;
    if (sd3_merge_profiles(parts, count, &merged, &problem) != SD3_OK)
        fail_msg("seed %" PRIu64 ": %s", seed, problem.text);
    return merged;
}

static char *save(const sd3_profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out && sd3_save_profile(profile, out) == SD3_OK && fclose(out) == 0);
    return text;
}

static sd3_profile *reload(sd3_profile *profile)
{
    char *text = save(profile);
    FILE *in = fmemopen(text, strlen(text), "r");
    sd3_profile_destroy(profile);
    sd3_problem problem;
    if (sd3_load_profile(in, "saved", &profile, &problem) != SD3_OK)
        fail_msg("seed %" PRIu64 ": %s", seed, problem.text);
    fclose(in);
    free(text);
    return profile;
}

/* Destroys `actual`. */
static void expect_alike(char *(*describe)(const sd3_profile *), const sd3_profile *expected,
                         sd3_profile *actual)
{
    char *wanted = describe(expected), *found = describe(actual);
    if (strcmp(wanted, found) != 0) {
        print_first_difference(stderr, wanted, found);
        fail_msg("seed %" PRIu64, seed);
    }
    free(wanted);
    free(found);
    sd3_profile_destroy(actual);
}

static const uint64_t *inputs_of_seed(void)
{
    static uint64_t inputs[INPUTS];
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = seed * INPUTS + i;
    return inputs;
}

/* Each has its own ids, and some have been saved. */
static void run_apart(sd3_named_profile *parts, sd3_options options)
{
    static const char *const names[INPUTS] = {"a", "b", "c"};
    for (size_t i = 0; i < INPUTS; i++) {
        sd3_profile *profile = profile_program(seed, inputs_of_seed() + i, 1, seed + i, options);
        parts[i] = (sd3_named_profile){(seed + i) % 3 ? profile : reload(profile), names[i]};
    }
}

static void destroy_parts(const sd3_named_profile *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sd3_profile_destroy((sd3_profile *)parts[i].profile);
}

static sd3_options options_of_seed(void)
{
    return (sd3_options){.nests = seed % 4 == 0, .states = seed % 8 < 2};
}

static void a_merge_is_the_runs_one_after_another_in_any_order(void **state)
{
    (void)state;
    size_t clauses = 0, overruled = 0;
    FOR_SEEDS (400) {
        sd3_named_profile parts[INPUTS];
        run_apart(parts, options_of_seed());
        sd3_profile *whole = profile_program(seed, inputs_of_seed(), INPUTS, 0, options_of_seed());
        sd3_profile *merged = merge(parts, INPUTS);
        for (const sd3_loop *loop = merged->loops; loop < merged->loops + merged->loop_count;
             loop++) {
            clauses += loop->clause_count;
            overruled += loop->verdict >= SD3_RENAMABLE && loop->runs->verdict == SD3_PARALLEL;
        }
        expect_alike(list_facts, whole, reload(merged));
        expect_alike(list_facts, whole,
                     merge((sd3_named_profile[]){parts[2], parts[0], parts[1]}, INPUTS));
        sd3_profile_destroy(whole);
        destroy_parts(parts, INPUTS);
    }
    assert_true(getenv("SD3_TEST_COUNT") || (clauses > 100 && overruled > 50));
}

static void steps_give_what_one_merge_does_and_a_lone_part_is_unchanged(void **state)
{
    (void)state;
    FOR_SEEDS (150) {
        sd3_named_profile parts[INPUTS];
        sd3_options options = options_of_seed();
        run_apart(parts, options);
        sd3_named_profile steps[] = {{reload(merge(parts, 2)), "ab"},
                                     {merge(parts + 1, 2), "bc"},
                                     {merge(parts, INPUTS), "abc"}};
        /* Mean strides are rounded at each step. */
        char *(*describe)(const sd3_profile *) = options.nests ? list_facts : save;
        expect_alike(describe, steps[2].profile,
                     merge((sd3_named_profile[]){steps[0], parts[2]}, 2));
        expect_alike(describe, steps[2].profile,
                     merge((sd3_named_profile[]){parts[0], steps[1]}, 2));
        expect_alike(save, parts->profile, merge(parts, 1));
        expect_alike(save, steps[2].profile, merge(steps + 2, 1));
        destroy_parts(steps, 3);
        destroy_parts(parts, INPUTS);
    }
}

static const sd3_loop *namesake(const sd3_profile *profile, const sd3_loop *loop)
{
    for (size_t i = 0; i < profile->loop_count; i++)
        if (strcmp(profile->loops[i].info.name, loop->info.name) == 0)
            return &profile->loops[i];
    return NULL;
}

/* Returns how many clauses were kept. */
static size_t expect_only_agreed_clauses(const sd3_loop *loop, const sd3_named_profile *parts)
{
    for (size_t i = 0; i < INPUTS && loop->verdict == SD3_PARALLEL; i++) {
        const sd3_loop *own = namesake(parts[i].profile, loop);
        if (!own || own->too_short)
            continue;
        assert_int_equal(own->verdict, SD3_PARALLEL);
        /* A run that carried nothing is right with its variables shared, too. */
        if (!loop->clause_count && (!own->dependence_count || !own->dependences->carried))
            continue;
        for (size_t k = 0; k < own->clause_count; k++)
            assert_non_null(strstr(loop->pragma, own->clauses[k]));
    }
    return loop->clause_count;
}

static void without_evidence_a_loop_keeps_only_what_every_run_says(void **state)
{
    (void)state;
    size_t kept = 0;
    FOR_SEEDS (300) {
        sd3_named_profile parts[INPUTS];
        run_apart(parts, options_of_seed());
        sd3_profile *older = (sd3_profile *)parts[seed % 2].profile;
        older->evidence = NULL;
        sd3_named_profile first = {reload(merge(parts, 2)), "ab"};
        sd3_profile *merged = reload(merge((sd3_named_profile[]){first, parts[2]}, 2));
        for (size_t i = 0; i < merged->loop_count; i++)
            if (namesake(older, &merged->loops[i]))
                kept += expect_only_agreed_clauses(&merged->loops[i], parts);
        sd3_profile_destroy(merged);
        destroy_parts(&first, 1);
        destroy_parts(parts, INPUTS);
    }
    assert_true(getenv("SD3_TEST_COUNT") || kept > 20);
}

static sd3_profile *profile_scenarios(const event_list *scenarios, size_t count)
{
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(NULL, &session) == SD3_OK);
    for (size_t i = 0; i < count; i++) {
        sd3_submit(session, scenarios[i].items, scenarios[i].count);
        sd3_end_thread(session);
    }
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

static void bare_traces_add_up_by_their_ids_with_or_without_evidence(void **state)
{
    (void)state;
    FOR_SEEDS (20) {
        event_list scenarios[] = {scenario_generate(STYLE_POINTS, seed),
                                  scenario_generate(seed % 2 ? STYLE_DEEP : STYLE_POINTS, ~seed)};
        sd3_profile *whole = profile_scenarios(scenarios, 2),
                    *first = profile_scenarios(scenarios, 1);
        if (seed % 3 == 0)
            first->evidence = NULL;
        sd3_named_profile parts[] = {{reload(first), "a"},
                                     {profile_scenarios(scenarios + 1, 1), "b"}};
        expect_alike(list_facts, whole, merge(parts, 2));
        sd3_profile_destroy(whole);
        destroy_parts(parts, 2);
        free(scenarios[0].items);
        free(scenarios[1].items);
    }
}

static void the_shards_of_two_runs_may_come_in_any_order(void **state)
{
    (void)state;
    FOR_SEEDS (40) {
        sd3_named_profile runs[2], shards[6];
        for (uint32_t i = 0; i < 6; i++) {
            sd3_options options = options_of_seed();
            const uint64_t *input = inputs_of_seed() + i % 2;
            const char *name = i % 2 ? "b" : "a";
            if (i < 2)
                runs[i] = (sd3_named_profile){profile_program(seed, input, 1, 0, options), name};
            options.shard = 2 - i / 2;
            options.shard_count = 3;
            shards[i] = (sd3_named_profile){profile_program(seed, input, 1, 0, options), name};
        }
        sd3_profile *expected = merge(runs, 2);
        if (shards[0].profile->shards->fingerprint != shards[1].profile->shards->fingerprint)
            expect_alike(save, expected, merge(shards, 6));
        sd3_profile_destroy(expected);
        destroy_parts(runs, 2);
        destroy_parts(shards, 6);
    }
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    FOR_SEEDS (2) {
        sd3_named_profile parts[INPUTS];
        run_apart(parts, (sd3_options){.nests = true, .states = true});
        if (seed % 2)
            ((sd3_profile *)parts->profile)->evidence = NULL;
        sd3_profile *expected = merge(parts, INPUTS);
        bool has_failed = true;
        for (long turn = 1; has_failed; turn++) {
            sd3_profile *merged;
            sd3_diff *diff;
            fail_in_turn(FAULT_MEMORY, turn);
            sd3_status merging = sd3_merge_profiles(parts, INPUTS, &merged, NULL);
            sd3_status comparing = sd3_diff_profiles(parts->profile, expected, &diff);
            has_failed = stop_failing();
            assert_int_equal(merging, merged ? SD3_OK : SD3_E_MEMORY);
            assert_int_equal(comparing, diff ? SD3_OK : SD3_E_MEMORY);
            if (merged)
                expect_alike(save, expected, merged);
            sd3_diff_destroy(diff);
        }
        sd3_profile_destroy(expected);
        destroy_parts(parts, INPUTS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_is_the_runs_one_after_another_in_any_order),
        cmocka_unit_test(steps_give_what_one_merge_does_and_a_lone_part_is_unchanged),
        cmocka_unit_test(without_evidence_a_loop_keeps_only_what_every_run_says),
        cmocka_unit_test(bare_traces_add_up_by_their_ids_with_or_without_evidence),
        cmocka_unit_test(the_shards_of_two_runs_may_come_in_any_order),
        cmocka_unit_test(any_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
