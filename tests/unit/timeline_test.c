/* A mark tells its loop and distance, as a stored copy of the whole nest would. */
#include "engine/points/timeline.h"
#include "unit.h"

enum {
    DEEPEST = 24,
    MARKS = 24,
    STEPS = 2000,
    ROUNDS = 20
};

/* Level 0 stands for no loop. */
struct position {
    size_t depth;
    uint32_t invocation[DEEPEST + 1]; /* Also the loop's id. */
    uint64_t iteration[DEEPEST + 1];
};

struct model {
    struct timeline timeline;
    struct position now;
    uint32_t invocations;
    uint64_t marks[MARKS]; /* Each has its index as its site. */
    struct position marked_at[MARKS];
};

static void renumber(struct model *model)
{
    sd3i_timeline_prepare_renumbering(&model->timeline);
    for (size_t i = 0; i < MARKS; i++)
        model->marks[i] = sd3i_timeline_renumbered(&model->timeline, model->marks[i]);
    sd3i_timeline_finish_renumbering(&model->timeline);
}

static void skip_iterations(struct model *model, uint64_t count)
{
    if (sd3i_timeline_is_crowded(&model->timeline, count, 1000))
        renumber(model);
    assert_true(timeline_iterate(&model->timeline, count));
    model->now.iteration[model->now.depth] += count;
}

static void take_step(struct model *model, struct random *random, size_t usual_depth)
{
    struct position *now = &model->now;
    assert_true(sd3i_timeline_reserve(&model->timeline, 1));
    if (now->depth == 0 ||
        (now->depth < DEEPEST && random_one_in(random, now->depth < usual_depth ? 3 : 12))) {
        now->invocation[++now->depth] = ++model->invocations;
        now->iteration[now->depth] = 0;
        timeline_begin(&model->timeline, model->invocations);
    } else if (random_one_in(random, now->depth < usual_depth ? 20 : 3)) {
        now->depth--;
        timeline_end(&model->timeline);
    } else if (random_one_in(random, 8)) {
        skip_iterations(model, RANDOM_PICK(random, 1, 2, 7, 30, 30, 30, 100, INT64_C(1) << 32));
    } else {
        now->iteration[now->depth]++;
        assert_true(timeline_iterate(&model->timeline, 1));
    }
}

static void check_mark(const struct model *model, size_t index, struct random *random)
{
    const struct position *now = &model->now, *then = &model->marked_at[index];
    size_t level = min_u64(now->depth, then->depth);
    while (now->invocation[level] != then->invocation[level])
        level--;
    uint64_t distance = now->iteration[level] - then->iteration[level], mark = model->marks[index];

    const struct span *span = timeline_span_of(&model->timeline, mark);
    assert_int_equal(mark & SITE_MASK, index);
    assert_int_equal(
        span->key,
        record_key(0, 0, scope_of(level ? now->invocation[level] : SD3_NO_LOOP, distance)));
    assert_int_equal(span_is_carried(span), distance > 0);
    assert_in_range(sd3i_timeline_time_of(&model->timeline, level, then->iteration[level]),
                    span->floor, mark);
    if (distance == 0)
        return;

    /* What a record already covers lets the timeline cut its search short. */
    uint64_t least = 1 + random_below(random, 2 * distance);
    struct record before = {.min_distance = least,
                            .max_distance = least + random_below(random, distance)};
    if (random_one_in(random, 3))
        before = (struct record){.min_distance = UINT64_MAX};
    struct record after = before;
    timeline_note_distance(&model->timeline, span, mark, &after);
    assert_int_equal(after.min_distance, min_u64(before.min_distance, distance));
    assert_int_equal(after.max_distance, max_u64(before.max_distance, distance));
}

static void set_mark(struct model *model, size_t index)
{
    model->marks[index] = model->timeline.now | index;
    model->marked_at[index] = model->now;
}

TEST(marks_keep_their_meaning_across_skips_and_renumbering)
{
    struct random random = seeded_random();
    for (size_t round = 0; round < ROUNDS; round++) {
        struct model model = {0};
        assert_true(sd3i_timeline_init(&model.timeline));
        for (size_t i = 0; i < MARKS; i++)
            set_mark(&model, i);
        for (int step = 0; step < STEPS; step++) {
            take_step(&model, &random, round);
            set_mark(&model, random_below(&random, 1 + random_below(&random, MARKS)));
            if (random_one_in(&random, 200))
                renumber(&model);
            for (size_t i = 0; i < MARKS; i++)
                check_mark(&model, i, &random);
        }
        sd3i_timeline_destroy(&model.timeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_keep_their_meaning_across_skips_and_renumbering)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
