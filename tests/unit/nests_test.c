/*
 * Random programs of affine nests give the oracle's profile, whether their loops are submitted as
 * nests, gathered from smaller nests, or gathered from single accesses. A follower gets their
 * events.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of programs.
 */
#include "support/divided.h"
#include "support/feed.h"
#include "support/oracle.h"
#include "support/probe.h"
#include "support/profile_text.h"
#include "support/random.h"
#include "support/scenario.h"
#include "unit/unit.h"
#include "vocabulary/nests.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_COUNT = 300,
    ARRAYS = 3,
    DEPTH = SD3_MAX_NEST_DEPTH,
    SITES = 40,
    WATCHED_SITE = 200,
    MOST_TIMES = 1500 /* That one access of a nest happens. */
};

enum mode {
    AS_EVENTS,
    AS_NESTS,
    AS_EITHER
};

/* A nest as in the API, but an SD3_ITER's steps change its trips, and an SD3_BEGIN's address
   is how many trips ahead each odd one goes. */
typedef ARRAY_OF(sd3_nest_event) nest_list;

struct program {
    struct random random;
    struct random choices; /* Of counters, calls and stray writes. */
    enum mode mode;
    sd3_session *session;
    event_list events; /* What the messages stand for. */

    int64_t side, columns, fields;
    struct {
        uint64_t origin;
        int64_t element;
    } arrays[ARRAYS];
    int64_t array_count;
    uint64_t oddity;       /* One choice in this many breaks the pattern. */
    uint64_t lives_one_in; /* Accesses that are an alloc or a free instead. */
    nest_list nest;
    int64_t usual_steps[DEPTH][ARRAYS];
    bool repeats[DEPTH];
    uint64_t trips[DEPTH];
};

static int64_t pick_step(struct program *p, int64_t array)
{
    int64_t field = p->arrays[array].element, element = field * p->fields;
    int64_t row = element * p->columns, plane = row * p->side;
    if (random_one_in(&p->random, p->oddity))
        return RANDOM_PICK(&p->random, 1, -3, 2 * element, row + element, row - element,
                           -row - element, 4096, 2 * row);
    return RANDOM_PICK(&p->random, 0, 0, 0, field, element, element, element, -element, row, row,
                       row, -row, plane);
}

static void add_access(struct program *p, unsigned depth)
{
    struct random *random = &p->random;
    int64_t array = random_between(random, 0, p->array_count - 1);
    int64_t field = p->arrays[array].element, element = field * p->fields;
    int64_t offset = RANDOM_PICK(random, 0, 0, 0, 1, -1, 2) * element +
                     RANDOM_PICK(random, 0, 0, 0, 1, -1, p->side) * element * p->columns +
                     random_between(random, 0, p->fields - 1) * field;
    sd3_nest_event access = {random_one_in(random, 3), (uint32_t)random_below(random, SITES),
                             p->arrays[array].origin + (uint64_t)offset, (uint64_t)field};
    if (random_one_in(random, p->oddity)) {
        access.address += random_below(random, 4);
        access.size =
            (uint64_t)RANDOM_PICK(random, 0, 1, 3, 2 * field, element, depth > 1 ? 9 : 300);
    }
    for (unsigned level = 0; level < depth; level++)
        if (p->repeats[level])
            access.steps[level] = random_one_in(random, p->oddity) ? pick_step(p, array)
                                                                   : p->usual_steps[level][array];
    if (random_one_in(random, p->lives_one_in))
        access.kind = (uint32_t)RANDOM_PICK(random, SD3_ALLOC, SD3_FREE);
    REQUIRE(ARRAY_PUSH(p->nest, access));
    access.kind = SD3_WRITE;
    access.id = (access.id + (uint32_t)random_below(random, 2)) % SITES;
    if (random_one_in(random, 6))
        REQUIRE(ARRAY_PUSH(p->nest, access));
}

static void add_loop(struct program *p, unsigned depth, uint64_t times);

static void add_statements(struct program *p, int64_t count, unsigned depth, uint64_t times)
{
    for (; count > 0; count--) {
        bool calls = random_one_in(&p->choices, 6);
        uint32_t site = SITES + (uint32_t)random_below(&p->choices, 3);
        if (calls)
            REQUIRE(ARRAY_PUSH(p->nest, (sd3_nest_event){SD3_CALL, site}));
        if (depth < DEPTH && times < MOST_TIMES / 2 && random_one_in(&p->random, depth + 1))
            add_loop(p, depth, times);
        else
            add_access(p, depth);
        if (calls)
            REQUIRE(ARRAY_PUSH(p->nest, (sd3_nest_event){SD3_RETURN, site}));
    }
}

static void add_loop(struct program *p, unsigned depth, uint64_t times)
{
    struct random *random = &p->random;
    uint64_t wobble = (uint64_t)RANDOM_PICK(random, 0, 0, 0, 0, 1, 2);
    REQUIRE(ARRAY_PUSH(p->nest, (sd3_nest_event){SD3_BEGIN, (uint32_t)random_below(random, 12),
                                                 wobble, random_below(random, 1000)}));
    sd3_nest_event counter = {SD3_INDEX, 0, wobble - 1, depth % 2 ? 1 : UINT64_MAX};
    if (depth > 0 && p->repeats[depth - 1])
        counter.steps[depth - 1] = random_between(&p->choices, -1, 1);
    if (random_one_in(&p->choices, 2))
        REQUIRE(ARRAY_PUSH(p->nest, counter));
    p->repeats[depth] = false;
    add_statements(p, RANDOM_PICK(random, 0, 0, 0, 0, 1, 2), depth + 1, times);

    int64_t trips = RANDOM_PICK(random, 0, 1, 2, 3, 3, p->fields, p->side, p->side, p->side - 2,
                                p->side - 2, p->columns, p->columns - 1, p->columns * p->side);
    sd3_nest_event iter = {.kind = SD3_ITER, .size = min_u64((uint64_t)trips, MOST_TIMES / times)};
    uint64_t most = iter.size;
    if (depth > 0 && p->repeats[depth - 1] && p->trips[depth - 1] * times < MOST_TIMES &&
        random_one_in(random, 5)) {
        iter.steps[depth - 1] = RANDOM_PICK(random, 1, 1, -1, 2);
        iter.size = random_below(random, 3) + (iter.steps[depth - 1] < 0 ? p->trips[depth - 1] : 0);
        most = p->trips[depth - 1] * (iter.steps[depth - 1] == 2 ? 2 : 1) + 2;
    }
    REQUIRE(ARRAY_PUSH(p->nest, iter));
    p->repeats[depth] = true;
    p->trips[depth] = most + wobble;
    for (int64_t array = 0; array < ARRAYS; array++)
        p->usual_steps[depth][array] = pick_step(p, array);
    add_statements(p, random_between(random, 1, 4), depth + 1, times * max_u64(most, 1));
    REQUIRE(ARRAY_PUSH(p->nest, (sd3_nest_event){.kind = SD3_END_LOOP}));
}

static uint64_t moved(uint64_t value, const sd3_nest_event *event, const uint64_t *trips,
                      unsigned depth)
{
    for (unsigned level = 0; level < depth; level++)
        value += trips[level] * (uint64_t)event->steps[level];
    return value;
}

static void emit(struct program *p, bool submits, sd3_event event)
{
    REQUIRE(ARRAY_PUSH(p->events, event));
    if (submits)
        feed_events(p->session, FEED_CALLS, &event, 1);
}

/* False if the invocation is not rectangular, or starts or ends a life. */
static bool submit_whole(struct program *p, const sd3_nest_event *begin, unsigned depth)
{
    size_t count = (size_t)(end_of_loop(begin) - begin) + 1;
    sd3_nest_event *events = allocate_zeroed(count, sizeof *events);
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        sd3_nest_event *event = &events[i];
        *event = (sd3_nest_event){begin[i].kind, begin[i].id, begin[i].address, begin[i].size};
        uint64_t *value = event->kind == SD3_ITER ? &event->size : &event->address;
        *value = moved(*value, &begin[i], p->trips, depth);
        fits &= event->kind != SD3_ALLOC && event->kind != SD3_FREE &&
                !(event->kind == SD3_BEGIN && event->address);
        for (unsigned level = depth; level < DEPTH; level++) {
            event->steps[level - depth] = begin[i].steps[level];
            fits &= event->kind != SD3_ITER || begin[i].steps[level] == 0;
        }
    }
    if (fits)
        sd3_submit_nest(p->session, &(sd3_nest){events, count});
    free(events);
    return fits;
}

/* `whole` is the depth of the loop that was submitted as a nest, or DEPTH. */
static void run_loop(struct program *p, const sd3_nest_event *begin, unsigned depth,
                     unsigned whole);

static const sd3_nest_event *run_part(struct program *p, const sd3_nest_event *event,
                                      unsigned depth, unsigned whole)
{
    for (; event->kind != SD3_ITER && event->kind != SD3_END_LOOP; event++) {
        if (event->kind == SD3_BEGIN) {
            run_loop(p, event, depth, whole);
            event = end_of_loop(event);
        } else {
            emit(p, whole == DEPTH,
                 (sd3_event){event->kind, event->id, moved(event->address, event, p->trips, depth),
                             event->size});
        }
    }
    return event;
}

static void run_loop(struct program *p, const sd3_nest_event *begin, unsigned depth, unsigned whole)
{
    bool wants = p->mode == AS_NESTS || (p->mode == AS_EITHER && begin->size % 2);
    if (whole == DEPTH && wants && submit_whole(p, begin, depth))
        whole = depth;
    bool has_work = true, submits = whole == DEPTH;
    for (unsigned level = whole; level < depth; level++)
        has_work &= p->trips[level] == 0;

    emit(p, submits, (sd3_event){.kind = SD3_BEGIN, .id = begin->id});
    p->trips[depth] = 0;
    const sd3_nest_event *iter = run_part(p, begin + 1, depth + 1, whole);
    for (uint64_t k = 0, count = moved(iter->size, iter, p->trips, depth); k < count; k++) {
        p->trips[depth] = k + k % 2 * begin->address;
        emit(p, submits, (sd3_event){.kind = SD3_ITER});
        if (begin->address < 2 || k % 2 != begin->size % 3)
            run_part(p, iter + 1, depth + 1, whole);
        if (submits && random_one_in(&p->choices, 1000))
            emit(p, true, (sd3_event){SD3_WRITE, 0, p->arrays[0].origin, 4});
    }
    emit(p, submits, (sd3_event){.kind = SD3_WORK, .size = has_work ? begin->size : 0});
    emit(p, submits, (sd3_event){.kind = SD3_END_LOOP});
}

/* Points, frees and births, for nests to meet. */
static void run_interruption(struct program *p)
{
    struct random *random = &p->random;
    uint64_t origin = p->arrays[random_below(random, (uint64_t)p->array_count)].origin;
    uint64_t address = origin + random_below(random, 3000) - 500;
    uint64_t size = (uint64_t)RANDOM_PICK(random, 1, 8, 8, 64, 500, 4000);
    switch (random_below(random, 6)) {
    case 0:
        emit(p, true, (sd3_event){SD3_FREE, 0, address, size});
        break;
    case 1:
        emit(p, true, (sd3_event){SD3_ALLOC, WATCHED_SITE, address, size});
        break;
    case 2:
        emit(p, true, (sd3_event){SD3_WRITE, 1, origin - 9000, 20000});
        break;
    default:
        for (int64_t left = RANDOM_PICK(random, 1, 5, 200); left > 0; left--)
            emit(p, true,
                 (sd3_event){random_one_in(random, 2), (uint32_t)random_below(random, SITES),
                             origin + random_below(random, 400) * 8, 8});
    }
}

static void run_statement(struct program *p, int depth)
{
    struct random *random = &p->random;
    if (random_one_in(random, 4)) {
        run_interruption(p);
    } else if (depth < 2 && random_one_in(random, 5)) {
        emit(p, true, (sd3_event){.kind = SD3_BEGIN, .id = 12});
        struct random body = *random;
        for (int64_t left = random_between(random, 1, 3); left > 0; left--) {
            emit(p, true, (sd3_event){.kind = SD3_ITER});
            if (body.state % 2)
                *random = body;
            run_statement(p, depth + 1);
            run_statement(p, depth + 1);
        }
        emit(p, true, (sd3_event){.kind = SD3_END_LOOP});
    } else {
        p->nest.count = 0;
        add_loop(p, 0, 1);
        run_loop(p, p->nest.items, 0, DEPTH);
    }
}

static void run_program(struct program *p)
{
    struct random *random = &p->random;
    p->side = random_between(random, 4, 12);
    p->columns = RANDOM_PICK(random, p->side, p->side, 16, 33, 70);
    p->fields = RANDOM_PICK(random, 1, 1, 1, 2, 5);
    p->oddity = (uint64_t)RANDOM_PICK(random, 5, 20, 1000);
    p->lives_one_in = (uint64_t)RANDOM_PICK(random, 6, 10000, 10000);
    p->array_count = random_between(random, 1, ARRAYS);
    for (size_t i = 0; i < ARRAYS; i++) {
        p->arrays[i].element = RANDOM_PICK(random, 1, 4, 4, 8, 8);
        /* Near where two shards meet. */
        p->arrays[i].origin = ((uint64_t)RANDOM_PICK(random, 7, 14, 21, 28) << 40) -
                              (uint64_t)RANDOM_PICK(random, 0, 240, 4192);
    }
    for (int64_t left = random_between(random, 1, 5); left > 0; left--)
        run_statement(p, 0);
}

struct divided_program {
    uint64_t seed;
    const event_list *events; /* What its nests stand for. */
};

static void feed_shard(sd3_session *session, uint32_t shard, void *context)
{
    const struct divided_program *divided = context;
    struct program p = {{divided->seed}, {~divided->seed}, AS_NESTS, session};
    scenario_name_variables(session);
    if (shard == 1)
        sd3_submit(session, divided->events->items, divided->events->count);
    else
        run_program(&p);
    free(p.events.items);
    free(p.nest.items);
}

/* Returns the bytes that were analyzed as runs. */
static uint64_t check_program(uint64_t seed, enum mode mode, sd3_options options)
{
    struct program p = {.random = {seed}, .choices = {~seed}, .mode = mode};
    bool is_probed = seed % 4 < 2;
    if (is_probed)
        p.session = probed_session(options);
    else
        assert_int_equal(sd3_session_create(&options, &p.session), SD3_OK);
    scenario_name_variables(p.session);
    run_program(&p);
    if (is_probed && !probe_has_seen(p.session, p.events.items, p.events.count))
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in mode %d", seed, mode);

    struct oracle *oracle = oracle_create();
    for (size_t i = 0; i < p.events.count; i++)
        oracle_apply(oracle, &p.events.items[i]);
    sd3_profile *profile;
    if (sd3_take_profile(p.session, &profile) != SD3_OK)
        fail_msg("SD3_TEST_SEED=%" PRIu64 ": %s", seed, sd3_session_error(p.session));
    char *expected = profile_text(oracle_profile(oracle)), *actual = profile_text(profile);
    if (strcmp(expected, actual) != 0) {
        print_first_difference(stderr, expected, actual);
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in mode %d", seed, mode);
    }
    if (mode == AS_NESTS && seed % 3 == 0 &&
        !shards_give(expected, seed, feed_shard, &(struct divided_program){seed, &p.events}))
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in shards", seed);

    sd3_statistics statistics;
    sd3_get_statistics(p.session, &statistics);
    free(expected);
    free(actual);
    free(p.events.items);
    free(p.nest.items);
    sd3_profile_destroy(profile);
    oracle_destroy(oracle);
    sd3_session_destroy(p.session);
    return statistics.strided_bytes;
}

static void nests_agree_with_the_oracle(void **state)
{
    (void)state;
    uint64_t first = first_seed();
    uint64_t count = case_count(DEFAULT_COUNT), strided_bytes = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        strided_bytes += check_program(seed, AS_NESTS, (sd3_options){0});
        check_program(seed, seed % 2 ? AS_EVENTS : AS_EITHER, (sd3_options){.jobs = seed % 3 + 1});
        if (seed % 10 == 0)
            check_program(seed, AS_NESTS, (sd3_options){.engine = SD3_ENGINE_PAIRWISE});
    }
    assert_true(count < 20 || strided_bytes > 1000 * count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nests_agree_with_the_oracle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
