/* locality_test.c - access patterns, against a log of all accesses and against known subscripts. */
#include "unit.h"

#include "support/feed.h"
#include "support/scenario.h"

#include <sd3/locality.h>

#include <string.h>

static sd3_profile *profile_of(event_list *events, enum feed feed, unsigned jobs)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&(sd3_options){.jobs = jobs, .nests = true}, &session),
                     SD3_OK);
    feed_events(session, feed, events->items, events->count);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

static void check_classes(const sd3_profile *profile, const event_list *events, size_t index)
{
    ARRAY_OF(uint64_t) log = {0};
    for (const sd3_event *event = events->items; event < events->items + events->count; event++)
        if (event->kind <= SD3_WRITE && event->size && event->id == profile->sites[index].id)
            REQUIRE(ARRAY_PUSH(log, event->address));
    uint64_t fixed = 0, strided = 0;
    for (size_t i = 1; i < log.count; i++) {
        if (log.items[i] == log.items[i - 1])
            fixed++;
        else if (i > 1 && log.items[i] - log.items[i - 1] == log.items[i - 1] - log.items[i - 2])
            strided++;
    }
    const sd3_access_classes *classes = &profile->locality->sites[index];
    assert_int_equal(classes->fixed, fixed);
    assert_int_equal(classes->strided, strided);
    assert_int_equal(classes->point, log.count - fixed - strided);
    free(log.items);
}

struct open_loop {
    uint32_t loop;
    uint64_t trip;
    bool has_run;
    uint64_t last_trip; /* In which the site ran, and its first address there. */
    uint64_t last_address;
};

struct step_log {
    uint64_t accesses;
    uint64_t iterations;
    ARRAY_OF(int64_t) steps;
    bool has_inner_loops; /* The steps then depend on counters, which another test covers. */
    bool is_too_deep;
};

static void log_access(struct step_log *log, struct open_loop *open, uint64_t address)
{
    log->accesses++;
    if (open->has_run && open->last_trip == open->trip)
        return;
    log->iterations++;
    if (open->has_run)
        REQUIRE(ARRAY_PUSH(log->steps, (int64_t)(address - open->last_address) /
                                           (int64_t)(open->trip - open->last_trip)));
    *open = (struct open_loop){open->loop, open->trip, true, open->trip, address};
}

static struct step_log log_steps(const event_list *events, uint32_t loop, uint32_t site)
{
    struct step_log log = {0};
    ARRAY_OF(struct open_loop) stack = {0};
    REQUIRE(ARRAY_RESERVE(stack, 1) && stack.items);
    for (const sd3_event *event = events->items; event < events->items + events->count; event++) {
        if (event->kind == SD3_BEGIN)
            REQUIRE(ARRAY_PUSH(stack, (struct open_loop){event->id}));
        else if (event->kind == SD3_END_LOOP)
            stack.count--;
        else if (event->kind == SD3_ITER)
            stack.items[stack.count - 1].trip++;
        if (event->kind > SD3_WRITE || event->size == 0 || event->id != site)
            continue;
        log.is_too_deep |= stack.count > SD3_MAX_NEST_DEPTH;
        for (size_t level = 0; level < stack.count; level++) {
            if (stack.items[level].loop == loop) {
                log.has_inner_loops |= level + 1 < stack.count;
                log_access(&log, &stack.items[level], event->address);
            }
        }
    }
    free(stack.items);
    return log;
}

static void check_steps(const struct step_log *log, const sd3_access_pattern *pattern)
{
    uint64_t changes = 0, length = 0, longest = 0;
    int64_t stride = 0;
    for (size_t i = 0; i < log->steps.count; i++) {
        int64_t step = log->steps.items[i];
        bool changed = i > 0 && step != log->steps.items[i - 1];
        changes += changed;
        length = changed ? 1 : length + 1;
        if (length > longest || (length == longest && step < stride)) {
            longest = length;
            stride = step;
        }
    }
    bool is_irregular = 4 * changes > log->steps.count;
    assert_int_equal(pattern->steps, log->steps.count);
    assert_int_equal(pattern->changes, changes);
    assert_int_equal(pattern->movement == SD3_MOVEMENT_IRREGULAR, is_irregular);
    assert_int_equal(pattern->stride, is_irregular ? 0 : stride);
}

/* Whether it could check the steps too. */
static bool check_pattern(const sd3_profile *profile, const event_list *events, uint32_t loop,
                          uint32_t site)
{
    struct step_log log = log_steps(events, loop, site);
    const sd3_access_pattern *pattern = sd3_find_pattern(profile, loop, site);
    bool has_steps = !log.is_too_deep && pattern && !log.has_inner_loops;
    if (!log.is_too_deep) {
        assert_int_equal(pattern ? pattern->accesses : 0, log.accesses);
        assert_int_equal(pattern ? pattern->iterations : 0, log.iterations);
    }
    if (has_steps)
        check_steps(&log, pattern);
    free(log.steps.items);
    return has_steps;
}

TEST(scenarios_agree_with_a_log)
{
    enum {
        SAMPLES = 12
    };
    struct random random = seeded_random();
    uint64_t count = case_count(40), checked = 0;
    for (uint64_t i = 0; i < count; i++) {
        event_list events = scenario_generate(i % STYLE_LONG, random_next(&random));
        sd3_profile *profile = profile_of(&events, i % FEED_COUNT, 1 + i % 3);
        const sd3_access_classes *run = &profile->locality->run;
        assert_int_equal(run->fixed + run->strided + run->point, profile->accesses);
        for (size_t k = 0; k < SAMPLES && profile->site_count && profile->loop_count; k++) {
            size_t site = random_below(&random, profile->site_count);
            size_t loop = random_below(&random, profile->loop_count);
            const sd3_loop_locality *locality = &profile->locality->loops[loop];
            check_classes(profile, &events, site);
            check_pattern(profile, &events, profile->loops[loop].id, profile->sites[site].id);
            if (locality->pattern_count)
                checked += check_pattern(
                    profile, &events, profile->loops[loop].id,
                    locality->patterns[random_below(&random, locality->pattern_count)].site);
        }
        sd3_profile_destroy(profile);
        free(events.items);
    }
    assert_true(checked >= count);
}

enum {
    DEEPEST = 3,
    MOST_SITES = 6,
    ELEMENT = 8
};

/* Loop k counts by steps[k] between 0 and `extent`, but for the bound that the outer counter
   gives. */
struct nest {
    unsigned depth;
    int64_t extent;
    int64_t steps[DEEPEST];
    enum {
        RECTANGLE,
        FROM_OUTER,
        UP_TO_OUTER
    } shapes[DEEPEST];
    size_t site_count;
    struct reference {
        int64_t offset; /* In elements, as the factors are. */
        int64_t factors[DEEPEST];
    } sites[MOST_SITES];
};

static void run_nest(const struct nest *nest, unsigned level, int64_t *counters, event_list *events)
{
    for (uint32_t site = 0; level == nest->depth && site < nest->site_count; site++) {
        int64_t element = nest->sites[site].offset + (1 << 24);
        for (unsigned k = 0; k < nest->depth; k++)
            element += nest->sites[site].factors[k] * counters[k];
        add_event(events, SD3_READ, site, (uint64_t)element * ELEMENT, ELEMENT);
    }
    if (level == nest->depth)
        return;
    int64_t low = nest->shapes[level] == FROM_OUTER ? counters[level - 1] : 0;
    int64_t high = nest->shapes[level] == UP_TO_OUTER ? counters[level - 1] : nest->extent;
    int64_t step = nest->steps[level], *counter = &counters[level];
    *counter = step > 0 ? low : high;
    add_event(events, SD3_BEGIN, level, 0, 0);
    add_event(events, SD3_INDEX, 0, (uint64_t)*counter, (uint64_t)step);
    for (; low <= *counter && *counter <= high; *counter += step) {
        add_event(events, SD3_ITER, 0, 0, 0);
        run_nest(nest, level + 1, counters, events);
    }
    add_event(events, SD3_END_LOOP, 0, 0, 0);
}

static sd3_profile *profile_of_nest(const struct nest *nest)
{
    event_list events = {0};
    run_nest(nest, 0, (int64_t[DEEPEST]){0}, &events);
    sd3_profile *profile = profile_of(&events, FEED_BATCHES, 1);
    free(events.items);
    return profile;
}

TEST(strides_are_those_of_the_subscripts)
{
    struct random random = seeded_random();
    for (uint64_t i = case_count(300); i > 0; i--) {
        struct nest nest = {(unsigned)random_between(&random, 2, DEEPEST), 24, .site_count = 3};
        for (unsigned k = 0; k < nest.depth; k++) {
            nest.steps[k] = RANDOM_PICK(&random, 1, 1, -1, 2, -2);
            nest.shapes[k] = k ? random_below(&random, 3) : RECTANGLE;
            for (size_t site = 0; site < nest.site_count; site++)
                nest.sites[site].factors[k] = RANDOM_PICK(&random, 0, 1, -1, 3, 100, -10000);
        }
        sd3_profile *profile = profile_of_nest(&nest);
        for (uint32_t k = 0; k < nest.depth; k++) {
            for (uint32_t site = 0; site < nest.site_count; site++) {
                const sd3_access_pattern *pattern = sd3_find_pattern(profile, k, site);
                int64_t elements = nest.sites[site].factors[k] * nest.steps[k];
                assert_int_equal(pattern->stride, elements * ELEMENT);
                assert_int_equal(pattern->movement, elements == 0 ? SD3_MOVEMENT_FIXED
                                                    : elements * elements == 1
                                                        ? SD3_MOVEMENT_UNIT
                                                        : SD3_MOVEMENT_CONSTANT);
            }
        }
        sd3_profile_destroy(profile);
    }
}

static void expect_reuse(const sd3_profile *profile, uint32_t loop, uint32_t site, uint32_t reuse,
                         uint32_t group)
{
    assert_int_equal(sd3_find_pattern(profile, loop, site)->reuse, reuse);
    assert_int_equal(sd3_find_pattern(profile, loop, site)->group, group);
}

enum {
    I,
    J,
    BOTH_GROUPS = SD3_REUSE_GROUP_TEMPORAL | SD3_REUSE_GROUP_SPATIAL
};

/* for i, for j: A[j], A[j + 1], A[j - 1], and B[j] in the array that follows. */
TEST(a_repeated_sweep_has_every_kind_of_reuse)
{
    sd3_profile *profile = profile_of_nest(
        &(struct nest){2,
                       30,
                       {1, 1},
                       .site_count = 4,
                       .sites = {{0, {0, 1}}, {1, {0, 1}}, {-1, {0, 1}}, {32, {0, 1}}}});
    for (uint32_t site = 0; site < 3; site++) {
        expect_reuse(profile, I, site, SD3_REUSE_SELF_TEMPORAL, site);
        expect_reuse(profile, J, site, SD3_REUSE_SELF_SPATIAL | BOTH_GROUPS, 0);
    }
    expect_reuse(profile, J, 3, SD3_REUSE_SELF_SPATIAL, 3);
    sd3_profile_destroy(profile);
}

/* for i, for j: A[i][j], A[i - 1][j], A[i - 2][j + 1], A[i][j + 50]. */
TEST(rows_are_shared_in_the_outer_loop)
{
    sd3_profile *profile = profile_of_nest(&(struct nest){
        2,
        30,
        {1, 1},
        .site_count = 4,
        .sites = {{0, {100, 1}}, {-100, {100, 1}}, {-199, {100, 1}}, {50, {100, 1}}}});
    expect_reuse(profile, I, 0, BOTH_GROUPS, 0);
    expect_reuse(profile, I, 1, BOTH_GROUPS, 0);
    expect_reuse(profile, I, 2, SD3_REUSE_GROUP_SPATIAL, 0);
    expect_reuse(profile, I, 3, 0, 3);
    for (uint32_t site = 0; site < 4; site++)
        expect_reuse(profile, J, site, SD3_REUSE_SELF_SPATIAL, site);
    sd3_profile_destroy(profile);
}

/* Each of two threads runs: for i, for j from 16 i to 16 i + 15: A[j]. The first then ends. */
TEST(tiles_move_with_their_outer_loop_in_every_thread)
{
    event_list events = {0};
    for (uint32_t thread = 0; thread < 2; thread++) {
        add_event(&events, SD3_THREAD_END, 0, 0, 0);
        add_event(&events, SD3_THREAD, thread, 0, 0);
        add_event(&events, SD3_BEGIN, I, 0, 0);
        for (uint64_t i = 0; i < 10; i++) {
            add_event(&events, SD3_ITER, 0, 0, 0);
            add_event(&events, SD3_BEGIN, J, 0, 0);
            add_event(&events, SD3_INDEX, 0, 16 * i, 1);
            for (uint64_t j = 16 * i; j < 16 * i + 16; j++) {
                add_event(&events, SD3_ITER, 0, 0, 0);
                add_event(&events, SD3_READ, 0, j * ELEMENT, ELEMENT);
            }
            add_event(&events, SD3_END_LOOP, 0, 0, 0);
        }
        add_event(&events, SD3_END_LOOP, 0, 0, 0);
    }
    sd3_profile *profile = profile_of(&events, FEED_BATCHES, 1);
    assert_int_equal(sd3_find_pattern(profile, I, 0)->stride, 16 * ELEMENT);
    assert_int_equal(sd3_find_pattern(profile, I, 0)->steps, 2 * 9);
    assert_int_equal(sd3_find_pattern(profile, I, 0)->accesses, 2 * 160);
    assert_null(sd3_find_pattern(profile, I, 1));
    assert_null(sd3_find_pattern(profile, J + 1, 0));
    sd3_profile_destroy(profile);
    free(events.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenarios_agree_with_a_log),
        cmocka_unit_test(strides_are_those_of_the_subscripts),
        cmocka_unit_test(a_repeated_sweep_has_every_kind_of_reuse),
        cmocka_unit_test(rows_are_shared_in_the_outer_loop),
        cmocka_unit_test(tiles_move_with_their_outer_loop_in_every_thread)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
