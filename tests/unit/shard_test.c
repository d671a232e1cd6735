/* The portable shard loop finds what the one for this processor does. */
#include "engine/points/shard.h"
#include "unit.h"

enum {
    BATCHES = 50,
    SITES = 12
};

static struct op random_op(struct random *random, struct line *lines, unsigned *depth)
{
    if (*depth == 0 || (*depth < 5 && random_one_in(random, 50)))
        return (struct op){.kind = OP_BEGIN, .id = (*depth)++};
    if (random_one_in(random, 40))
        return (struct op){.kind = OP_END, .id = --*depth};
    uint8_t size = RANDOM_PICK(random, 1, 4, 8, 8, 8, 13, LINE_BYTES);
    return (struct op){
        .line = &lines[random_below(random, PAGE_LINES)],
        .id = random_below(random, SITES),
        .kind = RANDOM_PICK(random, OP_READ, OP_READ, OP_READ, OP_WRITE, OP_WRITE, OP_FREE),
        .iterations = RANDOM_PICK(random, 0, 0, 0, 0, 1, 3),
        .offset = random_below(random, LINE_BYTES / size) * size,
        .size = size};
}

static void run_random_ops(struct shard *shard, struct line *lines)
{
    struct random random = seeded_random();
    struct op ops[BATCH_OPS + OPS_READ_AHEAD + 1] = {{.kind = OP_SITE_LIMIT, .id = SITES},
                                                     {.kind = OP_ADOPT_PAGE, .line = lines}};
    sd3i_shard_run(shard, ops, 2);
    unsigned depth = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        for (size_t i = 0; i < BATCH_OPS; i++)
            ops[i] = random_op(&random, lines, &depth);
        sd3i_shard_run(shard, ops, BATCH_OPS);
    }
    assert_int_equal(shard->records.status, SD3_OK);
}

TEST(both_loops_make_the_same_records)
{
    struct shard native, portable;
    struct line lines[2][PAGE_LINES] = {0};
    assert_true(sd3i_shard_init(&native) && sd3i_shard_init(&portable));
    portable.work = sd3i_work_portably;
    run_random_ops(&native, lines[0]);
    run_random_ops(&portable, lines[1]);
    for (unsigned type = 0; type < RECORD_TYPES; type++) {
        const struct record_table *a = &native.records.of[type], *b = &portable.records.of[type];
        assert_true(a->count > SITES);
        assert_int_equal(a->count, b->count);
        assert_memory_equal(a->slots, b->slots, record_table_capacity(a) * sizeof *a->slots);
    }
    sd3i_shard_destroy(&native);
    sd3i_shard_destroy(&portable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_loops_make_the_same_records)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
