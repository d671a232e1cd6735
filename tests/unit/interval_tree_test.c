/* The interval tree, against a list. */
#include "engine/common/interval_tree.h"
#include "unit.h"

enum {
    SLOTS = 512,
    STEPS = 10000
};

#define SPACING (UINT64_MAX / (SLOTS - 1))

/* The interval in slot i starts at i * SPACING. */
struct model {
    struct interval slots[SLOTS];
    bool present[SLOTS];
    struct interval *tree;
};

struct visits {
    struct interval *seen[SLOTS];
    size_t count;
    size_t most;
};

static bool note_visit(void *context, struct interval *interval)
{
    struct visits *visits = context;
    visits->seen[visits->count++] = interval;
    return visits->count < visits->most;
}

static unsigned balanced_height(const struct interval *node)
{
    if (!node)
        return 0;
    unsigned low = balanced_height(node->child[0]), high = balanced_height(node->child[1]);
    assert_true(low <= high + 1 && high <= low + 1);
    return 1 + (unsigned)max_u64(low, high);
}

static struct range range_from(struct random *random, uint64_t first)
{
    return (struct range){
        first,
        first + min_u64(random_below(random, RANDOM_PICK(random, 1, 4, 4, 100)) * SPACING, ~first)};
}

static void check_queries(struct model *model, struct random *random)
{
    struct range query =
        range_from(random, random_below(random, SLOTS) * SPACING + random_between(random, -1, 1));
    struct visits visits = {.most = RANDOM_PICK(random, 3, SLOTS + 1)};
    bool finished = sd3i_interval_search(model->tree, query, note_visit, &visits);

    size_t overlapping = 0;
    const struct interval *next = NULL;
    for (size_t i = 0; i < SLOTS; i++) {
        if (!model->present[i])
            continue;
        if (!next && model->slots[i].range.first >= query.first)
            next = &model->slots[i];
        if (overlapping < visits.most && ranges_overlap(model->slots[i].range, query))
            assert_ptr_equal(visits.seen[overlapping++], &model->slots[i]);
    }
    assert_int_equal(visits.count, overlapping);
    assert_int_equal(finished, overlapping < visits.most);
    assert_ptr_equal(sd3i_interval_from(model->tree, query.first), next);
}

TEST(finds_what_a_list_does_and_stays_balanced)
{
    struct random random = seeded_random();
    struct model model = {0};
    for (size_t step = 0; step < STEPS; step++) {
        /* Filling and emptying in order is what unbalances a plain tree. */
        size_t slot = step / SLOTS < 2 ? step % SLOTS : random_below(&random, SLOTS);
        if (model.present[slot]) {
            sd3i_interval_remove(&model.tree, &model.slots[slot]);
        } else {
            model.slots[slot].range = range_from(&random, slot * SPACING);
            sd3i_interval_insert(&model.tree, &model.slots[slot]);
        }
        model.present[slot] = !model.present[slot];
        balanced_height(model.tree);
        check_queries(&model, &random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(finds_what_a_list_does_and_stays_balanced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
