/* ranking_test.c - estimates of speed-up. The agreement tests cover the tree that they rest on. */
#include "unit.h"

#include "support/feed.h"
#include "support/scenario.h"

#include <sd3/ranking.h>

#define assert_near(actual, expected) assert_float_equal(actual, expected, 1e-5)

static sd3_session *session;
static sd3_profile *profile;
static sd3_ranking *ranking;

static void start(void)
{
    assert_int_equal(sd3_session_create(NULL, &session), SD3_OK);
}

static void rank(unsigned cores)
{
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    assert_int_equal(sd3_rank_loops(profile, cores, &ranking), SD3_OK);
}

static void finish(void)
{
    sd3_ranking_destroy(ranking);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
}

/* Opens a loop and runs all its trips. Whatever follows is in the last. */
static void open_loop(uint32_t loop, uint64_t trips, uint64_t work, bool is_serial)
{
    sd3_begin_loop(session, loop);
    for (uint64_t i = 0; i < trips; i++)
        sd3_iter(session);
    sd3_work(session, work);
    if (is_serial)
        sd3_report_hazard(session, 0, SD3_HAZARD_EARLY_EXIT);
}

static void run_loop(uint32_t loop, uint64_t trips, uint64_t work)
{
    open_loop(loop, trips, work, false);
    sd3_end_loop(session);
}

TEST(a_helper_counts_only_outside_other_parallel_loops)
{
    enum {
        OUTER,
        HELPER,
        BLOCKED,
        PAIR
    };
    start();
    open_loop(OUTER, 100, 10000, false);
    run_loop(HELPER, 100, 30000);
    sd3_end_loop(session);
    open_loop(BLOCKED, 100, 24000, true);
    run_loop(HELPER, 100, 20000);
    sd3_end_loop(session);
    run_loop(PAIR, 2, 6000);
    sd3_work(session, 10000);
    rank(4);

    assert_int_equal(ranking->parallel_count, 3);
    assert_int_equal(ranking->parallel[0]->loop->id, OUTER);
    assert_int_equal(ranking->parallel[1]->loop->id, HELPER);
    assert_near(ranking->loops[HELPER].share, 0.5);
    assert_near(ranking->loops[HELPER].speedup, 1 / (0.5 + 0.5 / 4));
    assert_near(ranking->loops[HELPER].outer_share, 0.2);
    assert_near(ranking->loops[PAIR].gain, 0.03);
    assert_true(ranking->loops[PAIR].is_short && !ranking->loops[OUTER].is_short);
    assert_near(ranking->share, 0.66);
    assert_near(ranking->speedup, 1 / (0.34 + 0.6 / 4 + 0.06 / 2));
    assert_int_equal(ranking->blocked_count, 1);
    assert_near(ranking->blocked[0]->gain, 0.18);
    assert_near(ranking->blocked[0]->outer_speedup, 1 / (0.1 + 0.84 / 4 + 0.06 / 2));
    finish();
}

TEST(recursion_counts_once)
{
    start();
    for (int depth = 0; depth < 10; depth++)
        open_loop(depth % 2, 16, 100, false);
    for (int depth = 0; depth < 10; depth++)
        sd3_end_loop(session);
    rank(64);
    assert_int_equal(profile->tree->node_count, 5);
    assert_int_equal(ranking->parallel_count, 1);
    assert_near(ranking->share, 1);
    assert_near(ranking->speedup, 16);
    finish();
}

TEST(a_tree_past_its_limit_is_cut)
{
    start();
    open_loop(0, 2, 0, true);
    for (uint32_t loop = 1; loop < SD3_MAX_TREE_NODES + 10; loop++)
        run_loop(loop, 2, 1);
    sd3_end_loop(session);
    rank(2);
    assert_true(profile->tree->cut);
    assert_int_equal(profile->tree->node_count, SD3_MAX_TREE_NODES);
    assert_int_equal(profile->tree->nodes[1].work, profile->work);
    assert_int_equal(ranking->parallel_count, SD3_MAX_TREE_NODES - 2);
    finish();
}

TEST(an_empty_run_gains_nothing_and_bad_arguments_are_refused)
{
    start();
    rank(SD3_MAX_CORES);
    assert_near(ranking->speedup, 1);
    sd3_ranking *refused = ranking;
    assert_int_equal(sd3_rank_loops(profile, 0, &refused), SD3_E_ARGUMENT);
    assert_null(refused);
    assert_int_equal(sd3_rank_loops(profile, SD3_MAX_CORES + 1, &refused), SD3_E_ARGUMENT);
    assert_int_equal(sd3_rank_loops(NULL, 1, &refused), SD3_E_ARGUMENT);
    assert_int_equal(sd3_rank_loops(profile, 1, NULL), SD3_E_ARGUMENT);
    finish();
}

/* Gives each unit to the open loops, as far in as the first parallel one. */
static double outer_weight(const event_list *events, uint32_t loop)
{
    ARRAY_OF(uint32_t) stack = {0};
    REQUIRE(ARRAY_RESERVE(stack, 1) && stack.items);
    double weight = 0;
    for (const sd3_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == SD3_BEGIN)
            REQUIRE(ARRAY_PUSH(stack, event->id));
        stack.count -= event->kind == SD3_END_LOOP;
        if (ranking->by_work ? event->kind != SD3_WORK : event->kind > SD3_WRITE || !event->size)
            continue;
        size_t level = 0;
        while (level < stack.count && stack.items[level] != loop &&
               sd3_find_loop(profile, stack.items[level])->verdict != SD3_PARALLEL)
            level++;
        if (level < stack.count && stack.items[level] == loop)
            weight += ranking->by_work ? (double)event->size : 1;
    }
    free(stack.items);
    return weight;
}

TEST(outer_shares_agree_with_a_count_event_by_event)
{
    struct random random = seeded_random();
    for (uint64_t i = case_count(40); i > 0; i--) {
        event_list events = scenario_generate(i % STYLE_LONG, random_next(&random));
        start();
        feed_events(session, i % FEED_COUNT, events.items, events.count);
        rank(SD3_DEFAULT_CORES);
        double total = (double)max_u64(ranking->by_work ? profile->work : profile->accesses, 1);
        for (size_t k = 0; k < profile->loop_count; k++)
            assert_near(ranking->loops[k].outer_share,
                        outer_weight(&events, profile->loops[k].id) / total);
        finish();
        free(events.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_helper_counts_only_outside_other_parallel_loops),
        cmocka_unit_test(recursion_counts_once), cmocka_unit_test(a_tree_past_its_limit_is_cut),
        cmocka_unit_test(an_empty_run_gains_nothing_and_bad_arguments_are_refused),
        cmocka_unit_test(outer_shares_agree_with_a_count_event_by_event)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
