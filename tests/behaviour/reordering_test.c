/*
 * Whatever is called legal for a random nest is run, and must keep its result. SD3_TEST_SEED is the
 * first seed and SD3_TEST_COUNT the number of nests.
 */
#include "fixture.h"

#include "support/harness.h"
#include "support/model_nest.h"

#include <sd3/nests.h>

#include <inttypes.h>
#include <string.h>

TestSuite(reordering, .fini = end_session);

struct score {
    unsigned swaps, legal_swaps, lucky_swaps, found_swaps, orders, bands, collapses, pipelines,
        wavefronts;
};

static struct model_points points;

static const sd3_nest_legality *legality_at(int place)
{
    const sd3_loop *loop = sd3_find_loop(profile, (uint32_t)place);
    return loop ? loop->detail->legality : NULL;
}

static void check_orders(const struct model_nest *nest, uint64_t seed, struct score *score)
{
    for (int place = 0; place + 1 < nest->depth && legality_at(place); place++) {
        uint8_t places[MODEL_DEPTH] = {0, 1, 2};
        places[place] = (uint8_t)(place + 1);
        places[place + 1] = (uint8_t)place;
        uint64_t change = change_by_order(nest, places);
        bool legal = !change;
        const sd3_ruling *ruling = &legality_at(place)->interchange;
        cr_assert(legal || !ruling->legal, "seed %" PRIu64 ", loop %d", seed, place);
        cr_assert(ruling->legal || ruling->refusal.reason || !legality_at(place)->inner);
        /* A loop of one iteration may be moved anywhere, but shows nothing. */
        if (!legality_at(place)->inner || ruling->refusal.kind == SD3_REFUSAL_TOO_SHORT)
            continue;
        score->swaps++;
        score->legal_swaps += legal;
        score->lucky_swaps += !legal && !(uint32_t)change;
        score->found_swaps += ruling->legal;
    }
    for (size_t i = 1; i < legality_at(0)->order_count; i++, score->orders++)
        cr_assert(!change_by_order(nest, legality_at(0)->orders[i].places),
                  "seed %" PRIu64 ", order %zu", seed, i);
}

/* Each value of `front` is run as one, with its iterations backwards in the first `depth` loops. */
static uint64_t run_fronts_backwards(const struct model_nest *nest, uint32_t depth,
                                     const uint64_t *factors)
{
    for (size_t n = 0; n < points.count; n++) {
        struct model_point *point = &points.items[n];
        memset(point->key, 0, sizeof point->key);
        for (int place = 0; place < nest->depth; place++) {
            /* In halves of a step, as a loop with a moving start has. */
            int halves = 2 * point->counters[place] / nest->loops[place].step;
            point->key[0] += place < (int)depth ? (int)factors[place] * halves : 0;
            point->key[1 + place] = place < (int)depth ? -halves : halves;
        }
    }
    return run_by_keys(nest, &points);
}

/* Whether the point has to wait for one of the sinks in `text`. */
static bool must_wait(const char *text, const struct model_point *point, uint32_t depth,
                      const struct model_points *waiting)
{
    while ((text = strstr(text, "sink:"))) {
        int sink[MODEL_DEPTH];
        text += strlen("sink:");
        for (uint32_t place = 0; place < depth; place++) {
            char *end;
            sink[place] = point->counters[place] + (int)strtol(text + strlen(" i"), &end, 10);
            text = end + 1;
        }
        for (const struct model_point *other = waiting->items; other < point; other++)
            if (!other->key[0] && memcmp(other->counters, sink, depth * sizeof *sink) == 0)
                return true;
    }
    return false;
}

/* As if each outer iteration had a thread, and the latest that is not waiting always ran. */
static uint64_t run_eagerly(const struct model_nest *nest, const sd3_doacross *doacross)
{
    list_model_points(nest, &points);
    for (int turn = 1; turn <= (int)points.count; turn++) {
        struct model_point *point = points.items + points.count;
        bool is_ready = false;
        while (!is_ready) {
            cr_assert(point-- > points.items, "deadlock");
            bool is_next = point == points.items || point[-1].key[0] ||
                           point[-1].counters[0] != point->counters[0];
            is_ready = !point->key[0] && is_next &&
                       !must_wait(doacross->wait, point, doacross->depth, &points);
        }
        point->key[0] = turn;
    }
    return run_by_keys(nest, &points);
}

static void check_bands(const struct model_nest *nest, uint64_t seed, struct score *score)
{
    for (int place = 0; place < nest->depth && legality_at(place); place++) {
        int depth = (int)legality_at(place)->tiling.depth;
        score->bands += depth > 1;
        for (int size = 2; depth > 1 && size <= 3; size++)
            cr_assert(!change_by_tiling(nest, place, depth, size), "seed %" PRIu64, seed);
    }
    const sd3_nest_legality *legality = legality_at(0);
    list_model_points(nest, &points);
    uint64_t expected = run_model_points(nest, &points);
    if (legality->collapse.depth > 1) {
        score->collapses++;
        cr_assert_eq(
            run_fronts_backwards(nest, legality->collapse.depth, (uint64_t[MODEL_DEPTH]){0}),
            expected, "seed %" PRIu64, seed);
    }
    if (legality->wavefront.ruling.legal) {
        score->wavefronts++;
        cr_assert_eq(
            run_fronts_backwards(nest, legality->wavefront.depth, legality->wavefront.factors),
            expected, "seed %" PRIu64, seed);
    }
    if (legality->doacross.ruling.legal) {
        score->pipelines++;
        cr_assert_eq(run_eagerly(nest, &legality->doacross), expected, "seed %" PRIu64, seed);
    }
}

static struct score check_nests(enum model_tracer tracer)
{
    struct score score = {0};
    uint64_t first = first_seed();
    uint64_t count = case_count(1000);
    if (count < 200) /* The scores need a fair sample. */
        count = 200;
    for (uint64_t seed = first; seed - first < count; seed++) {
        struct model_nest nest = random_model_nest(seed);
        /* Without counters, a start that moves with the bound cannot be seen. */
        bool hides_start = false;
        for (int place = 1; tracer == TRACER_BARE && place < nest.depth; place++)
            for (int outer = 0; outer < place; outer++)
                hides_start |=
                    nest.loops[place].low.factors[outer] && nest.loops[place].high.factors[outer];
        if (hides_start)
            continue;
        if (tracer != TRACER_COMPILER)
            nest.scalar = SCALAR_NONE;
        end_session();
        cr_assert_eq(sd3_session_create(&(sd3_options){.nests = true}, &session), SD3_OK);
        trace_model_nest(session, &nest, tracer);
        take_profile();
        check_orders(&nest, seed, &score);
        check_bands(&nest, seed, &score);
    }
    cr_log_info("%u interchanges: %u legal, %u found, %u more that only reorder unread stores; ran "
                "%u orders, %u tilings, %u collapses, %u "
                "pipelines, %u wavefronts",
                score.swaps, score.legal_swaps, score.found_swaps, score.lucky_swaps, score.orders,
                score.bands, score.collapses, score.pipelines, score.wavefronts);
    cr_expect(score.legal_swaps * 4 > score.swaps && score.legal_swaps * 10 < score.swaps * 9);
    cr_expect(score.orders && score.bands && score.wavefronts);
    return score;
}

Test(reordering, with_a_compilers_declarations)
{
    struct score score = check_nests(TRACER_COMPILER);
    cr_expect_geq(score.found_swaps * 100, score.legal_swaps * 95);
    cr_expect(score.collapses && score.pipelines);
}

Test(reordering, with_counters_alone)
{
    struct score score = check_nests(TRACER_COUNTERS);
    cr_expect_geq(score.found_swaps * 100, score.legal_swaps * 95);
}

Test(reordering, with_trip_numbers_alone)
{
    struct score score = check_nests(TRACER_BARE);
    cr_expect_geq(score.found_swaps * 2, score.legal_swaps);
}
