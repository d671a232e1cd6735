/* A shard on its own: its two loops agree, and its memory stays in proportion. */
#include "engine/points/shard.h"
#include "unit.h"

enum {
    BATCHES = 50,
    SITES = 12,
    IMAGE_PAGES = 256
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

static void assert_same_records(const struct shard *a, struct shard *b, unsigned type)
{
    const struct record_table *table = &a->records.of[type];
    assert_int_equal(table->count, b->records.of[type].count);
    for (size_t i = 0; i < record_table_capacity(table); i++)
        if (table->slots[i].key != RECORD_VACANT)
            assert_memory_equal(&table->slots[i],
                                records_at(&b->records, type, table->slots[i].key),
                                sizeof *table->slots);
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
        assert_true(native.records.of[type].count > SITES);
        assert_same_records(&native, &portable, type);
    }
    sd3i_shard_destroy(&native);
    sd3i_shard_destroy(&portable);
}

/* Accesses every byte of a page in an invocation of its own. */
static void sweep_page(struct shard *shard, struct line *lines, enum op_kind kind, uint32_t site)
{
    struct op ops[LINE_BYTES + OPS_READ_AHEAD + 1] = {{.kind = OP_END}, {.kind = OP_BEGIN}};
    sd3i_shard_run(shard, ops, 2);
    for (struct line *line = lines; line < lines + PAGE_LINES; line++) {
        for (unsigned i = 0; i < LINE_BYTES; i++)
            ops[i] = (struct op){{line}, site, kind, i, .size = 1, .iterations = 1};
        sd3i_shard_run(shard, ops, LINE_BYTES);
    }
}

TEST(an_image_takes_far_less_than_a_cell_for_each_byte)
{
    struct shard shard;
    struct line *lines = allocate_zeroed((size_t)IMAGE_PAGES * PAGE_LINES, sizeof *lines);
    struct op ops[BATCH_OPS] = {{.kind = OP_SITE_LIMIT, .id = SITES}, {.kind = OP_BEGIN}};
    for (size_t i = 0; i < IMAGE_PAGES; i++)
        ops[2 + i] = (struct op){.kind = OP_ADOPT_PAGE, .line = &lines[i * PAGE_LINES]};
    assert_true(sd3i_shard_init(&shard));
    sd3i_shard_run(&shard, ops, 2 + IMAGE_PAGES);
    for (size_t i = 0; i < IMAGE_PAGES; i++)
        for (uint32_t site = 0; site < 3; site++)
            sweep_page(&shard, &lines[i * PAGE_LINES], site ? OP_READ : OP_WRITE, site);
    const uint64_t bytes = (uint64_t)IMAGE_PAGES * PAGE_BYTES;
    assert_in_range(shard.upkeep.peak_bytes, 0, 9 * bytes);

    for (size_t i = 0; i < IMAGE_PAGES; i++)
        sweep_page(&shard, &lines[i * PAGE_LINES], OP_WRITE, 3);
    assert_int_equal(shard.records.status, SD3_OK);
    assert_int_equal(records_at(&shard.records, SD3_WAR, record_key(2, 3, 0))->bytes, bytes);
    sd3i_shard_destroy(&shard);
    free(lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_loops_make_the_same_records),
        cmocka_unit_test(an_image_takes_far_less_than_a_cell_for_each_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
