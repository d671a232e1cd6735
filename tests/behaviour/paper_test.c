/* The worked examples of "SD3: A Scalable Approach to Dynamic Data-Dependence Profiling". */
#include "fixture.h"

ENGINE_TEST(paper, table_2_each_loop_of_a_nest_carries_its_own_dependence)
{
    enum {
        FOR_I,
        FOR_J
    };
    enum {
        READ_A,
        WRITE_A,
        READ_B,
        WRITE_B
    };
    static int a[4][4], b[4][4];

    sd3_begin_loop(session, FOR_I);
    for (int i = 1; i <= 2; i++) {
        sd3_iter(session);
        sd3_begin_loop(session, FOR_J);
        for (int j = 1; j <= 2; j++) {
            sd3_iter(session);
            read_at(READ_A, (uintptr_t)&a[i][j - 1], 4);
            write_at(WRITE_A, (uintptr_t)&a[i][j], 4);
            read_at(READ_B, (uintptr_t)&b[i + 1][j], 4);
            write_at(WRITE_B, (uintptr_t)&b[i][j], 4);
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
    take_profile();

    cr_expect_eq(profile->dependence_count, 2);
    EXPECT_DEPENDENCE(SD3_WAR, READ_B, WRITE_B, FOR_I, CARRIED, BYTES(8, 2), DISTANCE(1, 1));
    EXPECT_DEPENDENCE(SD3_RAW, WRITE_A, READ_A, FOR_J, CARRIED, BYTES(8, 2), DISTANCE(1, 1));
    cr_expect_eq(verdict_of(FOR_I), SD3_RENAMABLE);
    cr_expect_eq(verdict_of(FOR_J), SD3_SERIAL);
}

ENGINE_TEST(paper, figure_5_a_flag_written_first_carries_no_value)
{
    enum {
        LOOP
    };
    enum {
        CLEAR,
        SET,
        TEST
    };
    const uint64_t flag = 0x100;

    sd3_begin_loop(session, LOOP);
    for (int i = 0; i < 30; i++) {
        sd3_iter(session);
        write_at(CLEAR, flag, 4);
        if (i % 3 == 0)
            write_at(SET, flag, 4);
        read_at(TEST, flag, 4);
    }
    sd3_end_loop(session);
    take_profile();

    EXPECT_DEPENDENCE(SD3_RAW, CLEAR, TEST, LOOP, INDEPENDENT, BYTES(80, 20));
    EXPECT_DEPENDENCE(SD3_RAW, SET, TEST, LOOP, INDEPENDENT, BYTES(40, 10));
    EXPECT_DEPENDENCE(SD3_WAR, TEST, CLEAR, LOOP, CARRIED, BYTES(116, 29), DISTANCE(1, 1));
    cr_expect_null(sd3_find_carried(profile, LOOP, SD3_RAW, CLEAR, TEST));
    cr_expect_null(sd3_find_carried(profile, LOOP, SD3_RAW, SET, TEST));
    cr_expect_eq(verdict_of(LOOP), SD3_RENAMABLE);
}

/* A[2n + 10] is written and A[3n + 11] is read. They meet where the reader's n is odd. */
static void check_figure_8(uint64_t trips, uint64_t meetings)
{
    enum {
        LOOP
    };
    enum {
        STORE,
        LOAD
    };
    const uint64_t a = 10;

    sd3_begin_loop(session, LOOP);
    for (uint64_t n = 0; n < trips; n++) {
        sd3_iter(session);
        write_at(STORE, a + 2 * n + 10, 1);
        read_at(LOAD, a + 3 * n + 11, 1);
    }
    sd3_end_loop(session);
    take_profile();

    cr_expect_eq(profile->dependence_count, 1);
    EXPECT_DEPENDENCE(SD3_WAR, LOAD, STORE, LOOP, CARRIED, BYTES(meetings, meetings),
                      DISTANCE(1, meetings));
}

ENGINE_TEST(paper, figure_8_two_strides_meet_twice)
{
    check_figure_8(7, 2);
}

ENGINE_TEST(paper, figure_8_at_length)
{
    check_figure_8(3000, 1000);
}

ENGINE_TEST(paper, figure_12_a_point_or_a_stride_kills_a_stride)
{
    enum {
        OUTER,
        FILL,
        SUM
    };
    enum {
        POINT,
        STRIDE,
        LOAD
    };
    const uint64_t a = 0x4000, n = 40, ahead = 5;

    sd3_begin_loop(session, OUTER);
    for (uint64_t i = 0; i < n; i++) {
        sd3_iter(session);
        write_at(POINT, a + (i + ahead) % n, 1);
        sd3_begin_loop(session, FILL);
        for (uint64_t j = i + 1; j--;) {
            sd3_iter(session);
            write_at(STRIDE, a + j, 1);
        }
        sd3_end_loop(session);
        sd3_begin_loop(session, SUM);
        for (uint64_t k = 0; k < n; k++) {
            sd3_iter(session);
            read_at(LOAD, a + k, 1);
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
    take_profile();

    /* A point that does not wrap around is read until the stride reaches it. */
    const uint64_t triangle = n * (n + 1) / 2, points = n - ahead, rereads = (ahead - 1) * points;
    EXPECT_DEPENDENCE(SD3_RAW, STRIDE, LOAD, OUTER, INDEPENDENT, BYTES(triangle, triangle));
    EXPECT_DEPENDENCE(SD3_RAW, POINT, LOAD, OUTER, INDEPENDENT, BYTES(points, points));
    EXPECT_DEPENDENCE(SD3_WAW, POINT, STRIDE, OUTER, INDEPENDENT, BYTES(ahead, ahead));
    EXPECT_DEPENDENCE(SD3_RAW, POINT, LOAD, OUTER, CARRIED, BYTES(rereads, rereads),
                      DISTANCE(1, ahead - 1));
    cr_expect_null(sd3_find_carried(profile, OUTER, SD3_RAW, STRIDE, LOAD));
    cr_expect_eq(verdict_of(FILL), SD3_PARALLEL);
    cr_expect_eq(verdict_of(SUM), SD3_PARALLEL);
}

ENGINE_TEST(paper, figure_19_a_read_of_part_of_a_write_is_found)
{
    enum {
        STORE_DOUBLE,
        LOAD_CHAR
    };
    write_at(STORE_DOUBLE, 0x1000, 8);
    read_at(LOAD_CHAR, 0x1001, 1);
    read_at(LOAD_CHAR, 0x1008, 1);
    take_profile();

    cr_expect_eq(profile->dependence_count, 1);
    EXPECT_DEPENDENCE(SD3_RAW, STORE_DOUBLE, LOAD_CHAR, SD3_NO_LOOP, INDEPENDENT, BYTES(1, 1));
}
