/*
 * Random programs that use every kind of message on the same few pages, among gaps, threads and
 * profiles. The pairwise engine, which takes each message as its plain events, gives the answer.
 *
 * A statement is a seed, its `shape`, so that its steps are bound when it runs again.
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of programs.
 */
#include "base/compiler.h"
#include "support/churn.h"
#include "support/divided.h"
#include "support/profile_text.h"
#include "support/random.h"
#include "unit/unit.h"

#include <sd3/sd3.h>

#include <inttypes.h>
#include <string.h>

enum {
    SITES = 12,
    WATCHED_SITE = SITES,
    LOOPS = 40,
    BLOCKS = 48,             /* Patterns of accesses. The next is an `iter`. */
    AREA = (7 << 20) - 4096, /* Two shards meet after its first page. */
    ROW = 512,
    AREA_BYTES = 40 * ROW,
    MANY_READS = 70, /* In the first pattern: more than can be counted as rereads. */
    BUDGET = 1500    /* Times that one statement may run. */
};

struct program {
    sd3_session *session;
    FILE *profiles;
    uint64_t upheaval_one_in;
    uint64_t irregular_one_in;
    uint64_t write_one_in;
    bool has_gaps;
};

/* All that a statement's events depend on, but for its shape. */
struct place {
    const struct program *program;
    sd3_receiver *receive;
    void *target;
    struct random noise;
    int64_t index, outer_index;
    int64_t budget;
    uint32_t thread;
    int depth;
    bool is_repeated;
};

static void put(const struct place *place, sd3_message message)
{
    assert_int_equal(place->receive(place->target, &message), SD3_OK);
}

static void put_event(const struct place *place, sd3_event event)
{
    put(place, (sd3_message){.as.events = {&event, 1}});
}

static void put_record(const struct place *place, uint64_t pattern, uint64_t address)
{
    put(place, (sd3_message){SD3_MESSAGE_PACKED, .as.packed = {(uint64_t[]){pattern, address}, 2}});
}

static void put_profile(const struct program *program)
{
    sd3_profile *profile;
    assert_int_equal(sd3_take_profile(program->session, &profile), SD3_OK);
    char *text = profile_text(profile);
    REQUIRE(fputs(text, program->profiles) >= 0);
    free(text);
    sd3_profile_destroy(profile);
}

static int64_t pick_step(struct random *shape)
{
    return RANDOM_PICK(shape, 0, 0, 0, 8, 8, 8, -8, 4, 64, ROW);
}

static uint64_t pick_address(const struct place *place, struct random *shape)
{
    int64_t offset = RANDOM_PICK(shape, 0, 0, 0, 4, 8, 16, 60, 128, ROW, 4096, 8 * ROW + 8);
    offset += pick_step(shape) * place->outer_index;
    offset += random_one_in(shape, 2) ? 0 : pick_step(shape) * place->index;
    return (uint64_t)(AREA + offset);
}

static sd3_stream pick_stream(const struct place *place, struct random *shape)
{
    sd3_stream stream = {random_one_in(shape, 3), (uint32_t)random_below(shape, SITES)};
    stream.address = pick_address(place, shape);
    stream.size = (uint64_t)RANDOM_PICK(shape, 8, 8, 8, 4);
    stream.step = pick_step(shape);
    return stream;
}

static void run_bare_loop(const struct place *place, struct random shape)
{
    sd3_stream streams[2];
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        streams[i] = pick_stream(place, &shape);
    sd3_strided_loop loop = {SD3_NO_LOOP, 2, streams, (uint64_t)RANDOM_PICK(&shape, 1, 3, 20)};
    put(place, (sd3_message){SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = loop});
}

static void run_nest(const struct place *place, struct random shape)
{
    sd3_nest_event events[8] = {[6] = {SD3_END_LOOP}, [7] = {SD3_END_LOOP}};
    for (size_t i = 0; i < 4; i += 2) {
        events[i] = (sd3_nest_event){SD3_BEGIN, (uint32_t)random_below(&shape, LOOPS)};
        events[i + 1] = (sd3_nest_event){SD3_ITER, .size = (uint64_t)RANDOM_PICK(&shape, 1, 3, 18)};
    }
    for (size_t i = 4; i < 6; i++) {
        sd3_stream s = pick_stream(place, &shape);
        events[i] =
            (sd3_nest_event){s.kind, s.site, s.address, s.size, {pick_step(&shape), s.step}};
    }
    put(place, (sd3_message){SD3_MESSAGE_NEST, .as.nest = {events, COUNT_OF(events)}});
}

/* Rows that have many different pasts, in pairs, and then one tile over them all. */
static void run_patchwork(const struct place *place, uint32_t kind)
{
    enum {
        PATCHWORK = 2 * AREA,
        ROWS = 40,
        COLUMNS = 20
    };
    for (uint32_t row = 0; row < ROWS; row++) {
        sd3_stream fill = {SD3_WRITE, WATCHED_SITE + 1 + row / 2, PATCHWORK + row * ROW, 8, 16};
        put(place, (sd3_message){SD3_MESSAGE_STRIDED_LOOP,
                                 .as.strided_loop = {SD3_NO_LOOP, 1, &fill, COLUMNS}});
    }
    const sd3_nest_event events[] = {{SD3_BEGIN, 1},
                                     {SD3_ITER, .size = ROWS},
                                     {SD3_BEGIN, 2},
                                     {SD3_ITER, .size = COLUMNS},
                                     {kind, 0, PATCHWORK, 8, {ROW, 16}},
                                     {SD3_END_LOOP},
                                     {SD3_END_LOOP}};
    put(place, (sd3_message){SD3_MESSAGE_NEST, .as.nest = {events, COUNT_OF(events)}});
}

static void run_statement(struct place place, struct random shape);

static void run_other_thread(struct place place, struct random shape)
{
    put_event(&place, (sd3_event){SD3_THREAD, ++place.thread});
    run_statement(place, shape);
    if (random_one_in(&place.noise, 3))
        put_event(&place, (sd3_event){SD3_THREAD_END});
    put_event(&place, (sd3_event){SD3_THREAD, --place.thread});
}

static void run_upheaval(struct place place, struct random shape)
{
    uint64_t address = pick_address(&place, &shape), choice = random_below(&place.noise, 8);
    uint64_t size = (uint64_t)RANDOM_PICK(&place.noise, 4, 8, 24, 300);
    if (choice < 2)
        put_event(&place, (sd3_event){choice ? SD3_WRITE : SD3_FREE, 0, AREA - ROW, AREA_BYTES});
    else if (choice < 4)
        put_event(&place, (sd3_event){SD3_ALLOC, WATCHED_SITE, address, size});
    else if (choice == 4 && place.program->has_gaps)
        put_event(&place, (sd3_event){(uint32_t)RANDOM_PICK(&shape, SD3_GAP, SD3_ACCESS_GAP)});
    else if (choice == 5)
        run_other_thread(place, shape);
    else if (choice == 6 && !place.is_repeated)
        put_profile(place.program);
    else if (choice == 7 && place.budget > 20)
        run_patchwork(&place, random_one_in(&place.noise, 2));
    else
        put_event(&place, (sd3_event){SD3_WRITE, 1, address, size});
}

static void run_iteration(struct place place, struct random shape)
{
    put_record(&place, BLOCKS, 0);
    for (int64_t left = random_between(&shape, 1, 4); left > 0; left--) {
        struct place inner = place;
        inner.noise = random_fork(&place.noise);
        run_statement(inner, random_fork(&shape));
    }
}

struct block {
    struct place place;
    struct random shape;
    int64_t iterations;
    bool has_epilogue;
};

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    struct block block = *(struct block *)context;
    block.place.receive = receive;
    block.place.target = target;
    block.place.is_repeated = true;
    for (; block.iterations > 0; block.iterations--, block.place.index++)
        run_iteration(block.place, block.shape);
    if (block.has_epilogue)
        run_statement(block.place, block.shape);
    return SD3_OK;
}

/* A repeat within one iteration. */
static void run_again(struct place place, struct random shape)
{
    place.budget /= 4;
    struct block block = {place, shape, .has_epilogue = true};
    put(&place, (sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = {4, play, &block}});
}

static void run_loop(struct place place, struct random shape)
{
    int64_t trips = RANDOM_PICK(&shape, 2, 3, 8, 20, 20, 40, 300);
    trips = trips < place.budget ? trips : place.budget;
    bool repeats = random_one_in(&shape, 2);
    put_event(&place, (sd3_event){SD3_BEGIN, (uint32_t)random_below(&shape, LOOPS)});
    place.budget /= trips;
    place.depth++;
    place.outer_index = place.index;
    for (place.index = 0; place.index < trips; place.index++) {
        struct block block = {place, shape, RANDOM_PICK(&place.noise, 1, 1, 2, 3)};
        block.place.noise = random_fork(&place.noise);
        int64_t times = random_between(&place.noise, 0, (trips - place.index) / block.iterations);
        if (repeats && times > 0 && random_one_in(&place.noise, 1 + (uint64_t)trips / 4)) {
            put(&place,
                (sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = {(uint64_t)times, play, &block}});
            place.index += times * block.iterations - 1;
        } else {
            run_iteration(block.place, shape);
        }
    }
    put_event(&place, (sd3_event){SD3_END_LOOP});
}

static void run_statement(struct place place, struct random shape)
{
    const struct program *program = place.program;
    uint64_t choice = random_below(&shape, 24);
    if (random_one_in(&place.noise, program->upheaval_one_in))
        run_upheaval(place, shape);
    if (random_one_in(&shape, program->irregular_one_in) && random_one_in(&place.noise, 3))
        return;
    if (random_one_in(&shape, 10) && place.index % 2)
        return;
    if (place.depth == 0 || (choice < 7 && place.budget > 1))
        run_loop(place, shape);
    else if (choice == 7 && place.budget > 4)
        run_nest(&place, shape);
    else if (choice == 9 && place.budget > 4)
        run_again(place, shape);
    else if (choice == 8 && place.budget > 1)
        run_bare_loop(&place, shape);
    else
        put_record(&place, shape.state % BLOCKS, pick_address(&place, &shape));
}

static void declare(const struct program *program, struct random *random)
{
    for (uint32_t id = 0; id < BLOCKS; id++) {
        sd3_pattern_event events[MANY_READS];
        for (size_t i = 0; i < COUNT_OF(events); i++) {
            uint32_t change = (uint32_t)RANDOM_PICK(random, SD3_WRITE, SD3_WRITE, SD3_WRITE,
                                                    SD3_WRITE, SD3_ALLOC, SD3_FREE);
            events[i] = (sd3_pattern_event){
                id && random_one_in(random, program->write_one_in) ? change : SD3_READ,
                .address_operand = 1};
            events[i].id = (uint32_t)random_below(random, SITES);
            events[i].address = (uint64_t)RANDOM_PICK(random, 0, 0, 8, 24) + i / 3 * 32;
            events[i].size = (uint64_t)RANDOM_PICK(random, 8, 8, 4, 16);
        }
        sd3_declare_pattern(program->session, id,
                            &(sd3_pattern){events, id ? 1 + id % 3 : MANY_READS, 1});
    }
    sd3_declare_pattern(program->session, BLOCKS,
                        &(sd3_pattern){&(sd3_pattern_event){SD3_ITER}, 1, 1});
    sd3_name_site(program->session, WATCHED_SITE,
                  &(sd3_site_info){.flags = SD3_SITE_VARIABLE | SD3_SITE_WATCHED});
    const sd3_variable_info variable = {"v", .role = SD3_ROLE_OBSERVED,
                                        .object = SD3_REF(WATCHED_SITE)};
    for (uint32_t loop = 0; loop < LOOPS; loop += 4)
        sd3_declare_variable(program->session, loop, &variable);
}

static sd3_status to_session(void *session, const sd3_message *message)
{
    return sd3_apply(session, message);
}

/* Returns the text of all its profiles. The last starts at `*last`. */
static char *feed_program(sd3_session *session, uint64_t seed, size_t *last)
{
    struct random random = {seed};
    char *text;
    size_t size;
    struct program program = {session, open_memstream(&text, &size), .has_gaps = seed % 4 == 0};
    REQUIRE(program.profiles != NULL);
    program.upheaval_one_in = (uint64_t)RANDOM_PICK(&random, 60, 300, 3000);
    program.irregular_one_in = (uint64_t)RANDOM_PICK(&random, 2, 5, 100);
    program.write_one_in = (uint64_t)RANDOM_PICK(&random, 3, 10, 30);
    declare(&program, &random);
    uint64_t first_shape = random_next(&random);
    for (int i = 0; i < 6; i++) {
        struct place place = {&program, to_session, program.session, random_fork(&random),
                              .budget = BUDGET};
        run_statement(place, (struct random){first_shape + random_below(&random, 3)});
    }
    *last = (size_t)ftell(program.profiles);
    put_profile(&program);
    REQUIRE(fclose(program.profiles) == 0);
    return text;
}

static char *run_program(uint64_t seed, sd3_options options, size_t *last)
{
    sd3_session *session;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    char *text = feed_program(session, seed, last);
    sd3_session_destroy(session);
    return text;
}

static void feed_shard(sd3_session *session, uint32_t shard, void *seed)
{
    (void)shard;
    free(feed_program(session, *(uint64_t *)seed, &(size_t){0}));
}

TEST(mixed_messages_agree_with_the_pairwise_engine)
{
    uint64_t first = first_seed();
    uint64_t count = case_count(100);
    for (uint64_t seed = first; seed < first + count; seed++) {
        churns = seed % 5 < 2;
        size_t last;
        char *expected = run_program(seed, (sd3_options){SD3_ENGINE_PAIRWISE}, &last);
        char *actual = run_program(seed, (sd3_options){.jobs = (unsigned)(1 + seed % 3)}, &last);
        if (strcmp(expected, actual) != 0) {
            print_first_difference(stderr, expected, actual);
            fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails", seed);
        }
        if (seed % 3 == 0 && !shards_give(expected + last, seed, feed_shard, &seed))
            fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in shards", seed);
        free(expected);
        free(actual);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mixed_messages_agree_with_the_pairwise_engine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
