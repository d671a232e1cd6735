/* The textbook's nests, and each reason for a refusal. */
#include "fixture.h"

#include <sd3/nests.h>

#include <string.h>

enum {
    OUTER,
    INNER
};
enum {
    STORE,
    LOAD,
    OTHER_LOAD,
    ELSEWHERE
};

static void start_nests(void)
{
    end_session();
    cr_assert_eq(sd3_session_create(&(sd3_options){.nests = true}, &session), SD3_OK);
}

TestSuite(legality, .init = start_nests, .fini = end_session);

static uint64_t element(int64_t row, int64_t column)
{
    return (uint64_t)(0x10000 + 8 * (64 * row + column));
}

/* for (i = first; i != end; i += step) for (j = start; j < limit; j++)
       a[i + store[0]][j + store[1]] = a[i + load[0]][j + load[1]]; */
struct shift {
    int64_t first, end, start, limit;
    int64_t store[2], load[2];
    bool descends;       /* The step is -1. */
    bool starts_at_i;    /* Add i to the start. */
    bool one_row;        /* Leave i out of the subscripts. */
    bool reads_behind;   /* Also read a[..][j - 1]. */
    bool hides_counters; /* Send no SD3_INDEX. */
    void (*before_inner)(void), (*in_body)(void);
};

static void run_nest(struct shift nest)
{
    int64_t step = nest.descends ? -1 : 1;
    sd3_begin_loop(session, OUTER);
    if (!nest.hides_counters)
        sd3_index(session, nest.first, step);
    for (int64_t i = nest.first; i != nest.end; i += step) {
        int64_t row = nest.one_row ? 0 : i, start = nest.start + (nest.starts_at_i ? i : 0);
        sd3_iter(session);
        if (nest.before_inner)
            nest.before_inner();
        sd3_begin_loop(session, INNER);
        if (!nest.hides_counters)
            sd3_index(session, start, 1);
        for (int64_t j = start; j < nest.limit; j++) {
            sd3_iter(session);
            read_at(LOAD, element(row + nest.load[0], j + nest.load[1]), 8);
            if (nest.reads_behind)
                read_at(OTHER_LOAD, element(row, j - 1), 8);
            write_at(STORE, element(row + nest.store[0], j + nest.store[1]), 8);
            if (nest.in_body)
                nest.in_body();
        }
        sd3_end_loop(session);
    }
    sd3_end_loop(session);
    take_profile();
}

/* As a compiler would. */
static void declare_nest(uint32_t fixed_levels, uint32_t affine_levels)
{
    sd3_name_loop(session, OUTER, &(sd3_loop_info){.form = SD3_FORM_C_FOR, .flags = SD3_LOOP_READ});
    sd3_name_loop(
        session, INNER,
        &(sd3_loop_info){.form = SD3_FORM_C_FOR,
                         .parent = SD3_REF(OUTER),
                         .flags = SD3_LOOP_READ | SD3_LOOP_WHOLE_BODY | SD3_LOOP_UNCONDITIONAL,
                         .fixed_levels = fixed_levels,
                         .affine_levels = affine_levels});
    sd3_declare_variable(session, OUTER, &(sd3_variable_info){"i", .role = SD3_ROLE_COUNTER});
    sd3_declare_variable(session, INNER, &(sd3_variable_info){"j", .role = SD3_ROLE_COUNTER});
}

static const sd3_nest_legality *legality_of(uint32_t loop)
{
    return sd3_find_loop(profile, loop)->detail->legality;
}

static void expect_vector(uint32_t loop, sd3_dependence_type type, uint32_t source, uint32_t sink,
                          const char *expected)
{
    const sd3_dependence *found = sd3_find_carried(profile, loop, type, source, sink);
    cr_assert(found && found->detail->vector_count == 1, "no single vector for %s", expected);
    sd3_vector_text written =
        sd3_write_vector(found->detail->vectors, legality_of(loop)->outer ? 1 : 0);
    cr_expect_str_eq(written.text, expected);
}

/* Two loops can be swapped just if they can be tiled. */
static void expect_permutable(uint32_t notes)
{
    const sd3_nest_legality *legality = legality_of(OUTER);
    cr_assert(legality->interchange.legal, "%s", legality->interchange.refusal.reason);
    cr_expect(legality->order_count == 2 && legality->tiling.depth == 2);
    cr_expect(legality->interchange.notes == notes && legality->tiling.notes == notes);
    cr_expect(legality_of(INNER)->inner == 0);
}

static void expect_refusal(sd3_refusal_kind kind, const char *words)
{
    const sd3_nest_legality *legality = legality_of(OUTER);
    cr_assert(legality->inner && !legality->interchange.legal, "legal despite: %s", words);
    cr_expect(legality->order_count == 1 && legality->tiling.depth == 1);
    cr_expect(legality->interchange.refusal.kind == kind && legality->tiling.refusal.kind == kind);
    cr_expect(strstr(legality->interchange.refusal.reason, words), "%s",
              legality->interchange.refusal.reason);
    start_nests();
}

Test(legality, one_loop_is_parallel_if_every_vector_is_zero)
{
    run_shift(OUTER, LOAD, STORE, 3, 0);
    take_profile();
    cr_expect(sd3_find_independent(profile, OUTER, SD3_WAR, LOAD, STORE));
    cr_expect(verdict_of(OUTER) == SD3_PARALLEL && legality_of(OUTER)->simd.ruling.legal);
    cr_expect_eq(legality_of(OUTER)->simd.safelen, 0);

    start_nests();
    run_shift(OUTER, LOAD, STORE, 5, 1);
    take_profile();
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1)");
    cr_expect(verdict_of(OUTER) == SD3_SERIAL && !legality_of(OUTER)->simd.ruling.legal);

    start_nests();
    run_shift(OUTER, LOAD, STORE, 3, 2);
    take_profile();
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(2)");
    cr_expect(verdict_of(OUTER) == SD3_SERIAL && legality_of(OUTER)->simd.ruling.legal);
    cr_expect_eq(legality_of(OUTER)->simd.safelen, 2);
}

Test(legality, a_diagonal_is_carried_by_the_outer_loop_alone)
{
    const struct shift spellings[] = {{1, 6, 1, 6, .store = {1, 1}},
                                      {1, 6, 1, 6, .load = {-1, -1}}};
    for (size_t i = 0; i < 2; i++, start_nests()) {
        run_nest(spellings[i]);
        expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1, 1)");
        cr_expect(verdict_of(OUTER) == SD3_SERIAL && verdict_of(INNER) == SD3_PARALLEL);
        expect_permutable(0);
    }
}

Test(legality, a_shift_along_rows_is_carried_by_the_inner_loop_alone)
{
    const struct shift spellings[] = {{0, 3, 0, 6, .store = {0, 1}}, {1, 6, 1, 6, .load = {0, -1}}};
    for (size_t i = 0; i < 2; i++, start_nests()) {
        run_nest(spellings[i]);
        expect_vector(INNER, SD3_RAW, STORE, LOAD, "(0, 1)");
        cr_expect(verdict_of(OUTER) == SD3_PARALLEL && verdict_of(INNER) == SD3_SERIAL);
        expect_permutable(0);
    }
}

Test(legality, the_other_diagonal_forbids_interchange)
{
    declare_nest(1, 1);
    sd3_name_site(session, STORE, &(sd3_site_info){.variable = "a"});
    run_nest((struct shift){0, 3, 0, 6, .store = {1, -1}});
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1, -1)");
    const sd3_doacross *doacross = &legality_of(OUTER)->doacross;
    cr_expect_str_eq(doacross->pragma, "#pragma omp parallel for ordered(2) schedule(static, 1)");
    cr_expect_str_eq(doacross->wait, "#pragma omp ordered depend(sink: i-1, j+1)");
    cr_expect_str_eq(doacross->post, "#pragma omp ordered depend(source)");
    cr_expect_eq(doacross->ruling.notes, SD3_NOTE_SINK_AHEAD);
    expect_refusal(SD3_REFUSAL_DEPENDENCE,
                   "the RAW on a that loop i carries, (1, -1), would be reversed");
}

Test(legality, a_row_that_is_relaxed_in_place_has_a_wavefront)
{
    run_nest((struct shift){1, 6, 1, 6, .load = {0, 1}, .one_row = true, .reads_behind = true});
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1, -1)");
    expect_vector(INNER, SD3_RAW, STORE, OTHER_LOAD, "(0, 1)");
    expect_vector(INNER, SD3_WAR, LOAD, STORE, "(0, 1)");
    expect_vector(OUTER, SD3_WAW, STORE, STORE, "(1, 0)");
    const sd3_wavefront *wavefront = &legality_of(OUTER)->wavefront;
    cr_expect(wavefront->depth == 2 && wavefront->factors[0] == 2 && wavefront->factors[1] == 1);
    expect_refusal(SD3_REFUSAL_DEPENDENCE, "(1, -1)");
}

Test(legality, sums_into_a_row_can_be_tiled)
{
    run_nest((struct shift){1, 6, 1, 6, .one_row = true});
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1, 0)");
    expect_permutable(0);
}

Test(legality, a_triangle_goes_by_its_counters)
{
    struct shift triangle = {1, 6, 0, 8, .load = {-1, 0}, .starts_at_i = true};
    declare_nest(0, 1);
    run_nest(triangle);
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(1, 0)");
    expect_permutable(SD3_NOTE_BOUNDS);
    cr_expect_eq(legality_of(OUTER)->doacross.ruling.refusal.kind, SD3_REFUSAL_BOUNDS);

    start_nests();
    declare_nest(0, 0);
    run_nest(triangle);
    expect_refusal(SD3_REFUSAL_BOUNDS, "not affine");

    declare_nest(1, 1);
    run_nest(triangle);
    expect_refusal(SD3_REFUSAL_BOUNDS, "may change");

    triangle.hides_counters = true;
    run_nest(triangle);
    expect_refusal(SD3_REFUSAL_NO_COUNTER, "varies in its trips");
}

Test(legality, a_loop_that_counts_down_has_its_own_directions)
{
    run_nest((struct shift){6, 0, 1, 6, .load = {1, -1}, .descends = true});
    expect_vector(OUTER, SD3_RAW, STORE, LOAD, "(-1, 1) = (<, <)");
    expect_permutable(0);
}

static const struct shift plain = {0, 4, 0, 4};

Test(legality, trip_numbers_serve_only_a_bare_trace)
{
    struct shift nest = plain;
    nest.hides_counters = true;
    run_nest(nest);
    expect_permutable(0);

    start_nests();
    sd3_name_loop(session, INNER, &(sd3_loop_info){.form = SD3_FORM_C_FOR});
    run_nest(nest);
    expect_refusal(SD3_REFUSAL_NO_COUNTER, "without its counter");
}

static void read_elsewhere(void)
{
    read_at(ELSEWHERE, 8, 8);
}

static void print(void)
{
    sd3_report_hazard(session, ELSEWHERE, SD3_HAZARD_ORDERED_IO);
}

static void leave_early(void)
{
    sd3_report_hazard(session, ELSEWHERE, SD3_HAZARD_EARLY_EXIT);
}

static void run_another_loop(void)
{
    run_shift(INNER + 1, LOAD, STORE, 2, 0);
}

Test(legality, what_vectors_do_not_show_is_refused)
{
    run_nest((struct shift){0, 4, 0, 4, .before_inner = read_elsewhere});
    expect_refusal(SD3_REFUSAL_IMPERFECT, "has more in its body");
    run_nest((struct shift){0, 4, 0, 4, .in_body = print});
    expect_refusal(SD3_REFUSAL_HAZARD, "input or output");
    run_nest((struct shift){0, 4, 0, 4, .in_body = leave_early});
    expect_refusal(SD3_REFUSAL_HAZARD, "loop loop1 stopped on a condition");
    run_nest((struct shift){0, 1, 0, 4});
    expect_refusal(SD3_REFUSAL_TOO_SHORT, "never ran two iterations");
    sd3_cut_short(session);
    run_nest(plain);
    expect_refusal(SD3_REFUSAL_INCOMPLETE, "incomplete");
    sd3_submit(session, &(sd3_event){SD3_UNWATCHED, INNER}, 1);
    run_nest(plain);
    expect_refusal(SD3_REFUSAL_UNWATCHED, "unwatched");

    run_nest((struct shift){0, 4, 0, 4, .before_inner = run_another_loop});
    cr_expect(legality_of(OUTER)->inner == 0 && legality_of(OUTER)->depth == 1);
    cr_expect_eq(legality_of(OUTER)->tiling.refusal.kind, SD3_REFUSAL_IMPERFECT);
}

static void run_with_scalar(sd3_variable_info outer, sd3_variable_info inner)
{
    declare_nest(1, 1);
    sd3_declare_variable(session, OUTER, &outer);
    sd3_declare_variable(session, INNER, &inner);
    run_nest(plain);
}

Test(legality, a_scalar_must_have_one_role_in_the_whole_nest)
{
    const sd3_variable_info sum = {"s", NULL, SD3_ROLE_REDUCTION, SD3_OP_ADD,
                                   SD3_VARIABLE_FLOATING};
    const sd3_variable_info induction = {"s", "1", SD3_ROLE_INDUCTION};
    run_with_scalar(induction, induction);
    expect_refusal(SD3_REFUSAL_VARIABLE, "s is an induction");
    run_with_scalar((sd3_variable_info){"s", .role = SD3_ROLE_TEMPORARY}, sum);
    cr_expect_eq(legality_of(OUTER)->collapse.depth, 1);
    expect_refusal(SD3_REFUSAL_VARIABLE, "s is a temporary of one loop");

    run_with_scalar(sum, sum);
    expect_permutable(SD3_NOTE_ROUNDING);
    cr_expect_str_eq(legality_of(OUTER)->collapse.pragma,
                     "#pragma omp parallel for collapse(2) reduction(+:s)");
    cr_expect_str_eq(legality_of(INNER)->simd.pragma, "#pragma omp simd reduction(+:s)");
}

Test(legality, an_assumption_is_noted_and_gives_no_pragma)
{
    declare_nest(1, 1);
    sd3_name_site(session, STORE, &(sd3_site_info){.variable = "a"});
    sd3_assume(session, SD3_ASSUME_ABSENT, "a");
    run_nest((struct shift){0, 3, 0, 6, .store = {1, -1}});
    expect_permutable(SD3_NOTE_ASSUMED);
    cr_expect(!legality_of(OUTER)->collapse.pragma && !legality_of(OUTER)->simd.pragma);
}
