/* The closed forms of share.h agree with a walk through every element. */
#include "engine/common/share.h"
#include "unit/unit.h"

#include <sd3/sd3.h>

static bool owns(uint32_t index, uint32_t count, uint64_t address)
{
    return address / UNIT_BYTES % count == index;
}

static uint64_t owned_in(uint32_t index, uint32_t count, struct range range)
{
    uint64_t bytes = 0;
    for (uint64_t unit = range.first / UNIT_BYTES; unit <= range.last / UNIT_BYTES; unit++) {
        uint64_t start = unit * UNIT_BYTES, end = saturating_sum(start, UNIT_BYTES - 1);
        if (owns(index, count, start))
            bytes += min_u64(end, range.last) - max_u64(start, range.first) + 1;
    }
    return bytes;
}

static uint32_t pick_count(struct random *random)
{
    return (uint32_t)RANDOM_PICK(random, 2, 2, 3, 4, 4, 7, 16, 1000, SD3_MAX_SHARDS);
}

static struct stride pick_stride(struct random *random, uint32_t shards)
{
    int64_t period = (int64_t)shards * UNIT_BYTES, any = random_between(random, 1, 200000);
    uint64_t width = (uint64_t)RANDOM_PICK(random, 1, 8, 8, 100, UNIT_BYTES, any);
    any = random_between(random, 0, 3 * period);
    uint64_t step =
        width + (uint64_t)RANDOM_PICK(random, 0, 1, 8, 4088, period - 8, period, any, any);
    bool is_long = width <= 8 && random_one_in(random, 50);
    uint64_t count = (uint64_t)(is_long ? 130000 : RANDOM_PICK(random, 1, 2, 16, 17, 40, 700));
    uint64_t room = UINT64_MAX - ((count - 1) * step + width - 1);
    uint64_t base = random_one_in(random, 10)   ? room
                    : random_one_in(random, 10) ? 0
                                                : random_below(random, room);
    return stride_of(base, step, count, width);
}

TEST(a_portion_is_that_of_the_elements)
{
    struct random random = seeded_random();
    size_t divided = 0;
    for (int round = 0; round < 5000; round++) {
        uint32_t count = pick_count(&random);
        struct stride stride = pick_stride(&random, count);
        uint64_t some = stride_at(&stride, random_below(&random, stride.count)) / UNIT_BYTES;
        uint32_t index = (uint32_t)((some + random_one_in(&random, 3)) % count);
        struct portion expected = {0};
        for (uint64_t k = 0; k < stride.count; k++) {
            uint64_t bytes = owned_in(index, count, stride_element(&stride, k));
            if (bytes)
                expected = (struct portion){expected.bytes + bytes,
                                            expected.bytes ? expected.first : k, k};
        }
        struct share share = sd3i_share_of(index, count);
        struct portion actual = sd3i_share_portion(&share, &stride);
        assert_memory_equal(&actual, &expected, sizeof actual);
        assert_int_equal(sd3i_share_meets(&share, &stride), expected.bytes > 0);
        assert_int_equal(is_foreign(&share, stride.base), !owns(index, count, stride.base));
        divided += expected.first > 0 && expected.last + 1 < stride.count;
    }
    assert_true(divided > 500);
}

TEST(the_shares_of_a_huge_stride_add_up)
{
    struct random random = seeded_random();
    for (int round = 0; round < 200; round++) {
        uint32_t count = (uint32_t)random_between(&random, 2, 9);
        uint64_t width = 1 + random_below(&random, 1 << 20);
        struct stride stride =
            stride_of(random_next(&random) / 2, width + random_below(&random, 1 << 20),
                      1 + random_below(&random, UINT64_C(1) << 40), width);
        uint64_t bytes = 0;
        for (uint32_t index = 0; index < count; index++) {
            struct share share = sd3i_share_of(index, count);
            bytes += sd3i_share_bytes(&share, &stride);
        }
        assert_int_equal(bytes, stride.count * stride.width);
    }
}

TEST(a_walk_meets_each_owned_byte_once)
{
    struct random random = seeded_random();
    const struct share nothing = sd3i_share_of_nothing();
    for (int round = 0; round < 2000; round++) {
        uint32_t count = (uint32_t)random_between(&random, 1, 5);
        uint32_t index = (uint32_t)random_below(&random, count);
        uint64_t size = 1 + random_below(&random, UINT64_C(20) * UNIT_BYTES), bytes = 0;
        struct range range = range_of(round % 9 ? random_below(&random, -size) : -size, size);
        struct share share = sd3i_share_of(index, count);
        for (struct owned_walk walk = {.rest = range}; next_owned(&share, &walk);) {
            assert_int_equal(owned_in(index, count, walk.owned),
                             walk.owned.last - walk.owned.first + 1);
            bytes += walk.owned.last - walk.owned.first + 1;
        }
        assert_int_equal(bytes, owned_in(index, count, range));
        assert_false(sd3i_share_first_owned(&nothing, &range));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_portion_is_that_of_the_elements),
                                       cmocka_unit_test(the_shares_of_a_huge_stride_add_up),
                                       cmocka_unit_test(a_walk_meets_each_owned_byte_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
