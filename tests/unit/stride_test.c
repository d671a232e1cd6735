/* The arithmetic of strides, against lists of their bytes and elements. */
#include "engine/runs/cut.h"
#include "engine/runs/gcd.h"
#include "unit.h"

#include <string.h>

enum {
    CASES = 20000,
    WINDOW = 512, /* A small stride lies within this many bytes of an origin. */
    ABSENT = -1
};

/* For each byte of the window, the element that holds it. */
struct byte_map {
    int element[WINDOW];
};

static uint64_t random_origin(struct random *random)
{
    return (uint64_t)RANDOM_PICK(random, 0, INT64_MAX - WINDOW / 2, -WINDOW);
}

static struct stride small_stride(struct random *random, uint64_t origin)
{
    uint64_t step = 1 + random_below(random, RANDOM_PICK(random, 4, 16, 100));
    uint64_t width = random_one_in(random, 4) ? step : 1 + random_below(random, step);
    uint64_t count = 1 + random_below(random, WINDOW / step);
    uint64_t slack = WINDOW - ((count - 1) * step + width);
    uint64_t offset = random_one_in(random, 4) ? slack * random_below(random, 2)
                                               : random_below(random, slack + 1);
    return stride_of(origin + offset, step, count, width);
}

static struct byte_map map_of(const struct stride *stride, uint64_t origin)
{
    assert_in_range(stride->count, 1, WINDOW);
    assert_in_range(stride->width, 1, stride->step);
    assert_true(stride->count > 1 || stride->step == stride->width);
    struct byte_map map;
    memset(&map, ABSENT, sizeof map);
    for (uint64_t k = 0; k < stride->count; k++) {
        uint64_t offset = stride_at(stride, k) - origin;
        assert_in_range(offset, 0, WINDOW - stride->width);
        for (uint64_t b = 0; b < stride->width; b++)
            map.element[offset + b] = (int)k;
    }
    return map;
}

static bool maps_as(const struct byte_map *piece, const struct byte_map *whole,
                    struct embedding embedding)
{
    for (size_t b = 0; b < WINDOW; b++)
        if (piece->element[b] != ABSENT &&
            (uint64_t)whole->element[b] != embedding.first + piece->element[b] * embedding.slope)
            return false;
    return true;
}

static void assert_embeds(const struct stride *piece, const struct stride *whole, uint64_t origin)
{
    struct embedding embedding;
    struct byte_map inner = map_of(piece, origin), outer = map_of(whole, origin);
    assert_true(sd3i_stride_embed(piece, whole, &embedding));
    assert_true(maps_as(&inner, &outer, embedding));
}

/* Each byte of `whole` is in just one piece, which is inside if the knife has that byte. */
static void assert_partition(const struct cut_piece *pieces, size_t count,
                             const struct stride *whole, const struct stride *knife,
                             uint64_t origin)
{
    struct byte_map left = map_of(whole, origin), blades = map_of(knife, origin);
    for (const struct cut_piece *piece = pieces; piece < pieces + count; piece++) {
        assert_embeds(&piece->stride, whole, origin);
        if (piece->inside)
            assert_embeds(&piece->stride, knife, origin);
        struct byte_map map = map_of(&piece->stride, origin);
        for (size_t b = 0; b < WINDOW; b++) {
            if (map.element[b] == ABSENT)
                continue;
            assert_int_not_equal(left.element[b], ABSENT);
            assert_int_equal(blades.element[b] != ABSENT, piece->inside);
            left.element[b] = ABSENT;
        }
    }
    for (size_t b = 0; b < WINDOW; b++)
        assert_int_equal(left.element[b], ABSENT);
}

TEST(clipping_divides_a_stride_at_a_range)
{
    struct random random = seeded_random();
    for (int i = 0; i < CASES / 4; i++) {
        uint64_t origin = random_origin(&random);
        struct stride whole = small_stride(&random, origin), other = small_stride(&random, origin);
        struct range range = stride_extent(&other);
        struct stride knife = stride_of(range.first, 0, 1, range.last - range.first + 1);

        struct stride parts[MOST_CLIPPED + MOST_CLIPPED_AWAY];
        size_t inside = sd3i_stride_clip(&whole, range, parts);
        size_t count = inside + sd3i_stride_clip_away(&whole, range, parts + inside);
        struct cut_piece pieces[COUNT_OF(parts)];
        for (size_t k = 0; k < count; k++) {
            pieces[k] = (struct cut_piece){parts[k], k < inside};
            assert_true(k == 0 || k == inside || stride_extent(&parts[k - 1]).last < parts[k].base);
        }
        assert_partition(pieces, count, &whole, &knife, origin);
    }
}

TEST(an_embedding_names_the_element_of_every_byte)
{
    struct random random = seeded_random();
    int embedded = 0;
    for (int i = 0; i < CASES; i++) {
        uint64_t origin = random_origin(&random);
        struct stride piece = small_stride(&random, origin), whole = small_stride(&random, origin);
        struct embedding embedding;
        if (sd3i_stride_embed(&piece, &whole, &embedding)) {
            assert_embeds(&piece, &whole, origin);
            embedded++;
        }
    }
    assert_true(embedded > CASES / 100);
}

TEST(a_cut_is_a_partition)
{
    struct random random = seeded_random();
    struct cut cut = {0};
    for (int i = 0; i < CASES / 4; i++) {
        uint64_t origin = random_origin(&random);
        struct stride whole = small_stride(&random, origin), knife = small_stride(&random, origin);
        assert_int_equal(sd3i_cut(&cut, &whole, &knife, SIZE_MAX), SD3_OK);
        size_t count = cut.pieces.count;
        assert_partition(cut.pieces.items, count, &whole, &knife, origin);
        assert_int_equal(sd3i_cut(&cut, &whole, &knife, count), SD3_OK);
        assert_int_equal(sd3i_cut(&cut, &whole, &knife, count - 1), SD3_E_LIMIT);
    }
    free(cut.pieces.items);
}

/* Any order of magnitude in each field, and often against an end of the address space. */
static struct stride huge_stride(struct random *random, uint64_t most_elements)
{
    uint64_t step =
        max_u64(random_next(random) >> random_below(random, RANDOM_PICK(random, 12, 64)), 1);
    uint64_t width = 1 + (random_below(random, step) >> random_below(random, 12));
    uint64_t count = 1 + random_below(random, min_u64(UINT64_MAX / step, most_elements));
    uint64_t slack = -((count - 1) * step + width);
    uint64_t base =
        random_one_in(random, 2) ? slack * random_below(random, 2) : random_below(random, slack);
    return stride_of(base, step, count, width);
}

/* By bisection, for the first element that ends in or after the range. */
static bool meets_range(const struct stride *stride, struct range range)
{
    uint64_t low = 0;
    for (uint64_t high = stride->count - 1; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (stride_element(stride, middle).last < range.first)
            low = middle + 1;
        else
            high = middle;
    }
    return ranges_overlap(stride_element(stride, low), range);
}

TEST(the_first_meeting_is_the_one_that_a_walk_finds)
{
    struct random random = seeded_random();
    int late[2] = {0};
    for (int i = 0; i < 2 * CASES; i++) {
        bool huge = i % 2;
        uint64_t origin = random_origin(&random);
        struct stride a = huge ? huge_stride(&random, 300) : small_stride(&random, origin);
        struct stride b = huge ? huge_stride(&random, UINT64_MAX) : small_stride(&random, origin);
        uint64_t first = 0;
        while (first < a.count && !meets_range(&b, stride_element(&a, first)))
            first++;
        assert_int_equal(sd3i_first_meeting(&a, &b), first);
        assert_int_equal(strides_meet(&b, &a), first < a.count);
        late[huge] += first > 1 && first < a.count;
    }
    assert_true(min_u64(late[0], late[1]) > CASES / 50);
}

TEST(neighbouring_fibonacci_steps_meet_once)
{
    /* They take Euclid the longest, and share no factor. */
    const uint64_t p = 1836311903, q = 2971215073, meeting = UINT64_MAX - 5;
    struct stride a = stride_of(meeting - (q - 1) * p, p, q, 1);
    struct stride b = stride_of(meeting - (p - 1) * q, q, p, 1);
    assert_int_equal(sd3i_gcd(p, q), 1);
    assert_int_equal(sd3i_gcd(6 * p, 4 * p), 2 * p);
    assert_int_equal(sd3i_first_meeting(&a, &b), q - 1);
    assert_int_equal(sd3i_first_meeting(&b, &a), p - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clipping_divides_a_stride_at_a_range),
        cmocka_unit_test(an_embedding_names_the_element_of_every_byte),
        cmocka_unit_test(a_cut_is_a_partition),
        cmocka_unit_test(the_first_meeting_is_the_one_that_a_walk_finds),
        cmocka_unit_test(neighbouring_fibonacci_steps_meet_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
