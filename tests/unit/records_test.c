/* The tables of records, against an array. */
#include "engine/common/records.h"
#include "unit.h"

enum {
    KEYS = 40000,
    ADDITIONS = 200000
};

TEST(a_key_keeps_its_fields_at_their_limits)
{
    const uint32_t loops[] = {0, SD3_MAX_LOOPS - 1, SD3_NO_LOOP};
    for (size_t i = 0; i < 2 * COUNT_OF(loops); i++) {
        uint64_t key =
            record_key(SD3_MAX_SITES - 1, SD3_MAX_SITES - 2, scope_of(loops[i / 2], i % 2));
        sd3_dependence fields = record_key_fields(key);
        assert_int_equal(fields.source, SD3_MAX_SITES - 1);
        assert_int_equal(fields.sink, SD3_MAX_SITES - 2);
        assert_int_equal(fields.loop, loops[i / 2]);
        assert_int_equal(fields.carried, i % 2);
    }
}

TEST(records_add_up_across_growth_and_merging)
{
    struct random random = seeded_random();
    struct record *expected = allocate_zeroed(KEYS, sizeof *expected);
    for (uint32_t i = 0; i < KEYS; i++)
        expected[i] = (struct record){record_key(i, random_below(&random, SD3_MAX_SITES), i % 7), 0,
                                      UINT64_MAX, 0};
    struct records parts[2];
    assert_true(sd3i_records_init(&parts[0]) && sd3i_records_init(&parts[1]));
    size_t used = 0;
    for (int i = 0; i < ADDITIONS; i++) {
        struct record *sum = &expected[random_below(&random, KEYS)];
        uint64_t bytes = 1 + random_below(&random, 100), distance = random_below(&random, 1000);
        sd3i_records_add(&parts[i % 2], SD3_WAR,
                         (struct record){sum->key, bytes, distance, distance});
        used += sum->bytes == 0;
        *sum = (struct record){sum->key, sum->bytes + bytes, min_u64(sum->min_distance, distance),
                               max_u64(sum->max_distance, distance)};
    }

    sd3i_records_merge(&parts[0], &parts[1]);
    assert_int_equal(parts[0].status, SD3_OK);
    assert_int_equal(parts[0].of[SD3_WAR].count, used);
    assert_int_equal(parts[0].of[SD3_RAW].count, 0);
    for (size_t i = 0; i < KEYS; i++)
        assert_memory_equal(records_at(&parts[0], SD3_WAR, expected[i].key), &expected[i],
                            sizeof *expected);
    sd3i_records_destroy(&parts[0]);
    sd3i_records_destroy(&parts[1]);
    free(expected);
}

TEST(an_overflow_is_an_error_that_merging_passes_on)
{
    struct records from, to;
    assert_true(sd3i_records_init(&from) && sd3i_records_init(&to));
    sd3i_records_add(&from, SD3_RAW, (struct record){.bytes = UINT64_MAX});
    assert_int_equal(from.status, SD3_OK);
    sd3i_records_add(&from, SD3_RAW, (struct record){.bytes = 1});
    sd3i_records_merge(&to, &from);
    assert_int_equal(to.status, SD3_E_LIMIT);
    sd3i_records_destroy(&from);
    sd3i_records_destroy(&to);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_keeps_its_fields_at_their_limits),
        cmocka_unit_test(records_add_up_across_growth_and_merging),
        cmocka_unit_test(an_overflow_is_an_error_that_merging_passes_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
