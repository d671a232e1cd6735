/*
 * Packed records give what their events give, channel by channel, while variables, lines, loops and
 * threads come and go under steps that are bound.
 */
#include "session/session.h"
#include "support/churn.h"
#include "support/feed.h"
#include "support/pack.h"
#include "support/profile_text.h"
#include "unit.h"

#include <sd3/trace.h>

#include <string.h>

enum {
    SITES = 6,
    WATCHED_SITE = SITES, /* And the next. */
    LOCAL_SITE = WATCHED_SITE + 2,
    BLOCK_SITE,
    LOOPS = 24, /* Enough that a channel is not soon noted in all. */
    AREA = 1 << 20,
    AREA_BYTES = 32 << 10
};

struct program {
    struct random random;
    event_list events;
    uint64_t places[SITES];
    size_t depths[2];
    size_t deepest;
    uint32_t thread;
};

static uint64_t near_a_place(struct program *program)
{
    return program->places[random_below(&program->random, SITES)] +
           random_below(&program->random, 100);
}

static void add_access(struct program *program)
{
    static const uint64_t sizes[SITES] = {1, 4, 8, 8, 12, 64};
    uint32_t site = (uint32_t)random_below(&program->random, SITES);
    add_event(&program->events, site % 2, site,
              program->places[site] + 4 * random_below(&program->random, 20), sizes[site]);
}

static void add_loop_event(struct program *program)
{
    size_t *depth = &program->depths[program->thread];
    if (*depth == 0 || (*depth < program->deepest && random_one_in(&program->random, 6))) {
        add_event(&program->events, SD3_BEGIN, (uint32_t)random_below(&program->random, LOOPS), 0,
                  0);
        ++*depth;
    } else if (random_one_in(&program->random, 6)) {
        if (random_one_in(&program->random, 2))
            add_event(&program->events, SD3_HAZARD, 0, 0, SD3_HAZARD_EARLY_EXIT);
        add_event(&program->events, SD3_END_LOOP, 0, 0, 0);
        --*depth;
    } else {
        add_event(&program->events, SD3_ITER, 0, 0, 0);
    }
}

static void add_upheaval(struct program *program)
{
    struct random *random = &program->random;
    switch (random_below(random, 6)) {
    case 0:
        add_event(&program->events, SD3_FREE, 0, AREA, AREA_BYTES);
        break;
    case 1:
        program->thread ^= 1;
        add_event(&program->events, SD3_THREAD, program->thread, 0, 0);
        break;
    case 2:
        program->places[random_below(random, SITES)] = AREA + random_below(random, AREA_BYTES / 4);
        break;
    default:
        add_event(&program->events, SD3_ALLOC, WATCHED_SITE + (uint32_t)random_below(random, 3),
                  near_a_place(program), 4 + 20 * random_below(random, 3));
    }
}

static event_list generate(struct random random)
{
    struct program program = {.random = random, .deepest = 3};
    for (size_t site = 0; site < SITES; site++)
        program.places[site] = AREA + 2000 * (site / 2);
    while (program.events.count < 20000) {
        uint64_t choice = random_below(&program.random, 400);
        if (choice == 0)
            add_upheaval(&program);
        else if (choice < 12)
            add_event(&program.events, choice % 2 ? SD3_FREE : SD3_ALLOC,
                      choice % 2 ? 0 : BLOCK_SITE,
                      program.places[0] + 8 * random_below(&program.random, 40), 8);
        else if (choice < 40)
            add_loop_event(&program);
        else
            add_access(&program);
    }
    return program.events;
}

/* Reads of a few fields that are seldom written, in loops that seldom or often end. */
static event_list generate_rereads(struct random random)
{
    struct program program = {.random = random};
    uint64_t calm = (uint64_t)RANDOM_PICK(&random, 40, 200, 1000);
    uint64_t haste = (uint64_t)RANDOM_PICK(&random, 3, 20, 60);
    program.deepest = (size_t)RANDOM_PICK(&random, 2, 4, REREAD_LEVELS + 2);
    for (size_t site = 0; site < SITES; site++)
        program.places[site] = AREA + 4 * random_below(&random, 4);
    while (program.events.count < 10000) {
        uint32_t site = (uint32_t)random_below(&random, SITES);
        if (random_one_in(&random, 4 * calm))
            add_upheaval(&program);
        else if (random_one_in(&random, calm))
            add_event(&program.events, RANDOM_PICK(&random, SD3_WRITE, SD3_WRITE, SD3_FREE), 0,
                      AREA + random_below(&random, 24), RANDOM_PICK(&random, 2, 8, 8, 300));
        else if (random_below(&random, 100) < haste)
            add_loop_event(&program);
        else if (random_one_in(&random, 8)) /* It is bound close by, and now and then strays. */
            add_event(&program.events, SD3_WRITE, 1,
                      AREA + (random_one_in(&random, calm / 4) ? 8 : 32), 4);
        else
            add_event(&program.events, SD3_READ, site / 2, program.places[site], 3 + site);
    }
    return program.events;
}

static sd3_session *start_session(sd3_engine engine)
{
    const sd3_options options = {engine, .jobs = 2};
    sd3_session *session;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    for (uint32_t site = WATCHED_SITE; site <= LOCAL_SITE; site++)
        sd3_name_site(session, site,
                      &(sd3_site_info){.flags = SD3_SITE_VARIABLE |
                                                (site < LOCAL_SITE ? SD3_SITE_WATCHED : 0)});
    for (uint32_t loop = 0; loop < LOOPS; loop += 2)
        sd3_declare_variable(session, loop,
                             &(sd3_variable_info){.name = "v",
                                                  .role = SD3_ROLE_OBSERVED,
                                                  .object = SD3_REF(WATCHED_SITE)});
    return session;
}

static void expect_same_profile(sd3_session *expected, sd3_session *actual)
{
    sd3_session *sessions[] = {expected, actual};
    char *texts[2];
    for (size_t i = 0; i < 2; i++) {
        sd3_profile *profile;
        assert_int_equal(sd3_take_profile(sessions[i], &profile), SD3_OK);
        texts[i] = profile_text(profile);
        sd3_profile_destroy(profile);
    }
    assert_string_equal(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
}

static void expect_same_records(struct lane *expected, struct lane *actual)
{
    struct records want, got;
    assert_true(sd3i_records_init(&want) && sd3i_records_init(&got));
    assert_int_equal(sd3i_lane_settle(expected), SD3_OK);
    sd3i_lane_collect(expected, &want);
    assert_int_equal(sd3i_lane_settle(actual), SD3_OK);
    sd3i_lane_collect(actual, &got);
    for (unsigned type = SD3_RAW; type <= SD3_WAW; type++) {
        assert_int_equal(want.of[type].count, got.of[type].count);
        for (size_t i = 0; i < record_table_capacity(&want.of[type]); i++) {
            const struct record *record = &want.of[type].slots[i];
            if (record->key != RECORD_VACANT)
                assert_int_equal(record->bytes, records_at(&got, type, record->key)->bytes);
        }
    }
    sd3i_records_destroy(&want);
    sd3i_records_destroy(&got);
}

static void expect_same_channels(const struct tally *expected, const struct tally *actual)
{
    for (size_t loop = 0; loop < min_u64(LOOPS, expected->loops.capacity); loop++) {
        const id_set *want = &expected->loops.items[loop].channels;
        const id_set *got = &actual->loops.items[loop].channels;
        assert_int_equal(want->count, got->count);
        for (size_t i = 0; i < want->count; i++)
            assert_int_equal(want->items[i], got->items[i]);
    }
}

static void apply_message(void *session, const sd3_message *message)
{
    assert_int_equal(sd3_apply(session, message), SD3_OK);
}

TEST(bound_steps_follow_every_change)
{
    struct random random = seeded_random();
    size_t bound = 0, rereads = 0;
    for (uint64_t round = case_count(60); round > 0; round--) {
        event_list events = (round % 4 ? generate_rereads : generate)(random_fork(&random));
        churns = round % 3 == 0;
        sd3_session *plain = start_session(SD3_ENGINE_PAIRWISE);
        sd3_session *packed = start_session(SD3_ENGINE_SD3);
        feed_events(plain, FEED_BATCHES, events.items, events.count);
        pack_events(events.items, events.count, 0, 1 + round / 4 % 2, apply_message, packed);
        expect_same_profile(plain, packed);
        expect_same_records(plain->lanes.items[0], packed->lanes.items[0]);
        expect_same_channels(&plain->tally, &packed->tally);
        rereads += packed->lanes.items[0]->engine.router.rereads.slots[0].ticket;
        bound += packed->steps.bound_count;
        sd3_session_destroy(plain);
        sd3_session_destroy(packed);
        free(events.items);
    }
    churns = false;
    assert_true(bound > 0 && rereads > 0);
}

enum {
    SWEEP_STREAMS = 4
};

/* Patterns 0 and 1 make an iteration. Pattern 2 differs from the first in one site, and the last
   three begin a loop, end it, and give birth to a variable. */
static void declare_sweeps(sd3_session *session, size_t boundary)
{
    for (uint32_t id = 0; id < 3; id++) {
        sd3_pattern_event events[] = {{SD3_READ, id, 1, 0, 0, 8},
                                      {SD3_WORK, .size = 3},
                                      {id == 1 ? SD3_WRITE : SD3_READ, 3, 2, 0, 0, 4},
                                      {SD3_READ, 4, 0, 0, AREA + 40, 2},
                                      {SD3_ITER}};
        sd3_declare_pattern(session, id, &(sd3_pattern){events, id % 2 == boundary ? 5 : 4, 2});
    }
    const sd3_pattern_event others[] = {
        {SD3_BEGIN, 0}, {SD3_END_LOOP}, {SD3_ALLOC, WATCHED_SITE, 1, 2}};
    for (uint32_t i = 0; i < COUNT_OF(others); i++)
        sd3_declare_pattern(session, 3 + i, &(sd3_pattern){&others[i], 1, 2});
}

typedef ARRAY_OF(uint64_t) word_list;

static void add_record(word_list *words, uint64_t id, uint64_t first, uint64_t second)
{
    REQUIRE(ARRAY_PUSH(*words, id) && ARRAY_PUSH(*words, first) && ARRAY_PUSH(*words, second));
}

/* Its strides now and then stray, bend, run into a variable or wrap around. */
static void add_sweep(word_list *words, struct random *random)
{
    uint64_t at[SWEEP_STREAMS], steps[SWEEP_STREAMS];
    uint64_t calm = (uint64_t)RANDOM_PICK(random, 30, 300, 3000);
    for (size_t i = 0; i < SWEEP_STREAMS; i++) {
        at[i] =
            random_one_in(random, 20) ? UINT64_C(0) - 800 : AREA + 8 * random_below(random, 300);
        steps[i] = (uint64_t)RANDOM_PICK(random, 0, 8, 8, -8, 24, 2048);
    }
    if (random_one_in(random, 3))
        add_record(words, 5, AREA + 8 * random_below(random, 300), 8 << random_below(random, 12));
    add_record(words, 3, 0, 0);
    for (uint64_t trips = random_below(random, 200); trips > 0; trips--) {
        add_record(words, random_one_in(random, calm) ? 2 : 0, at[0], at[1]);
        add_record(words, 1, at[2], at[3]);
        if (random_one_in(random, calm))
            (random_one_in(random, 2) ? at : steps)[random_below(random, SWEEP_STREAMS)] += 8;
        for (size_t i = 0; i < SWEEP_STREAMS; i++)
            at[i] += steps[i];
    }
    add_record(words, 4, 0, 0);
}

TEST(steady_records_give_what_their_steps_give)
{
    struct random random = seeded_random();
    for (uint64_t round = case_count(60); round > 0; round--) {
        word_list words = {0};
        for (int i = 0; i < 12; i++)
            add_sweep(&words, &random);
        sd3_session *plain = start_session(SD3_ENGINE_PAIRWISE);
        sd3_session *packed = start_session(SD3_ENGINE_SD3);
        declare_sweeps(plain, round % 2);
        declare_sweeps(packed, round % 2);
        assert_int_equal(sd3_submit_packed(plain, words.items, words.count, NULL), SD3_OK);
        for (size_t done = 0, taken; done < words.count; done += taken) {
            size_t count = min_u64(words.count - done, 1 + random_below(&random, 2000));
            assert_int_equal(sd3_submit_packed(packed, words.items + done, count, &taken), SD3_OK);
        }
        expect_same_profile(plain, packed);
        expect_same_records(plain->lanes.items[0], packed->lanes.items[0]);
        expect_same_channels(&plain->tally, &packed->tally);
        assert_int_equal(plain->tally.thread.work, packed->tally.thread.work);
        sd3_session_destroy(plain);
        sd3_session_destroy(packed);
        free(words.items);
    }
}

static void write_message(void *writer, const sd3_message *message)
{
    assert_int_equal(sd3_writer_put(writer, message), SD3_OK);
}

TEST(a_trace_gives_back_its_packed_records_on_request)
{
    event_list events = generate(seeded_random());
    sd3_session *plain = start_session(SD3_ENGINE_SD3), *replayed = start_session(SD3_ENGINE_SD3);
    feed_events(plain, FEED_BATCHES, events.items, events.count);

    FILE *file = tmpfile();
    REQUIRE(file != NULL);
    sd3_writer *writer;
    assert_int_equal(sd3_writer_create(file, SD3_TRACE_BINARY, &writer), SD3_OK);
    pack_events(events.items, events.count, UINT16_MAX - 20, 2, write_message, writer);
    assert_int_equal(sd3_writer_finish(writer), SD3_OK);
    sd3_writer_destroy(writer);

    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    sd3_reader *reader;
    sd3_message message;
    size_t words = 0;
    assert_int_equal(sd3_reader_create(file, "t", &reader), SD3_OK);
    sd3_reader_keep_packed(reader);
    while (sd3_reader_next(reader, &message) == SD3_OK && sd3_apply(replayed, &message) == SD3_OK)
        words += message.kind == SD3_MESSAGE_PACKED ? message.as.packed.count : 0;
    assert_int_equal(sd3_reader_next(reader, &message), SD3_END);
    assert_true(words > events.count);
    expect_same_profile(plain, replayed);

    sd3_reader_destroy(reader);
    fclose(file);
    sd3_session_destroy(plain);
    sd3_session_destroy(replayed);
    free(events.items);
}

/* Pattern 1 is an iteration with a write, and pattern 2 begins a loop. */
static const sd3_pattern_event iteration[] = {{SD3_WRITE, 0, 1, 0, 0, 8}, {SD3_ITER}};
static const sd3_pattern_event beginning = {SD3_BEGIN};
static const sd3_message declarations[] = {
    {SD3_MESSAGE_PATTERN, 1, .as.pattern = {iteration, 2, 1}},
    {SD3_MESSAGE_PATTERN, 2, .as.pattern = {&beginning, 1}},
};

TEST(a_session_stops_before_a_record_that_it_cannot_take)
{
    const struct {
        uint64_t words[6];
        size_t count, taken;
    } cases[] = {
        {{2, 1, 64, 1, 64}, 5, 5}, {{2, 1, 64, 1}, 4, 3},          {{1, 64}, 2, 0},
        {{2, 1, 64, 0, 2}, 5, 3},  {{2, 1, 64, UINT64_MAX}, 4, 3}, {{0}, 0, 0},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        sd3_session *session = start_session(i % 2);
        size_t taken;
        sd3_apply(session, &declarations[0]);
        sd3_apply(session, &declarations[1]);
        assert_int_equal(sd3_submit_packed(session, cases[i / 2].words, cases[i / 2].count, &taken),
                         SD3_OK);
        assert_int_equal(taken, cases[i / 2].taken);
        assert_int_equal(sd3_open_loops(session), taken > 0);
        assert_int_equal(session->tally.thread.accesses, taken / 2);
        sd3_session_destroy(session);
    }
}

#define PATTERN(id, operands, site, ...)         \
    {                                            \
        SD3_MESSAGE_PATTERN, id, .as.pattern = { \
            &(sd3_pattern_event){__VA_ARGS__},   \
            1,                                   \
            operands,                            \
            site                                 \
        }                                        \
    }
#define PACKED(count, ...)                                                   \
    {                                                                        \
        SD3_MESSAGE_PACKED, .as.packed = {(uint64_t[]){__VA_ARGS__}, count } \
    }

TEST(sessions_and_writers_refuse_the_same_patterns_and_records)
{
    const struct {
        sd3_message message;
        sd3_status status;
    } cases[] = {
        {declarations[0], SD3_E_ARGUMENT},
        {{SD3_MESSAGE_PATTERN, 3}, SD3_E_ARGUMENT},
        {PATTERN(SD3_MAX_PATTERNS, 0, 0, SD3_ITER), SD3_E_LIMIT},
        {PATTERN(3, SD3_MAX_OPERANDS + 1, 0, SD3_ITER), SD3_E_LIMIT},
        {PATTERN(3, 1, 2, SD3_READ), SD3_E_ARGUMENT},
        {PATTERN(3, 1, 0, SD3_READ, 0, 2), SD3_E_ARGUMENT},
        {PATTERN(3, 0, 0, SD3_READ, SD3_MAX_SITES), SD3_E_LIMIT},
        {PATTERN(3, 0, 0, SD3_THREAD), SD3_E_ARGUMENT},
        {PATTERN(3, 1, 0, SD3_HAZARD, 0, 0, 1), SD3_E_ARGUMENT},
        {PATTERN(3, 0, 0, 99), SD3_E_ARGUMENT},
        {{SD3_MESSAGE_PACKED, .as.packed = {NULL, 1}}, SD3_E_ARGUMENT},
        {PACKED(2, 2, 3), SD3_E_ARGUMENT},
        {PACKED(2, 2, 1), SD3_E_ARGUMENT},
        {PACKED(2, 1, 64), SD3_E_UNBALANCED},
    };
    FILE *sink = tmpfile();
    REQUIRE(sink != NULL);
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        sd3_session *session = start_session(SD3_ENGINE_SD3);
        sd3_writer *writer;
        assert_int_equal(sd3_writer_create(sink, i % 2, &writer), SD3_OK);
        for (size_t k = 0; k < COUNT_OF(declarations); k++) {
            sd3_apply(session, &declarations[k]);
            write_message(writer, &declarations[k]);
        }
        assert_int_equal(sd3_apply(session, &cases[i / 2].message), cases[i / 2].status);
        assert_int_equal(sd3_writer_put(writer, &cases[i / 2].message), cases[i / 2].status);
        sd3_writer_destroy(writer);
        sd3_session_destroy(session);
    }
    fclose(sink);
}

TEST(a_familiar_step_is_still_refused_past_the_end_of_memory)
{
    sd3_session *session = start_session(SD3_ENGINE_SD3);
    const sd3_pattern_event write = {SD3_WRITE, 0, 1, 0, 0, 8};
    sd3_declare_pattern(session, 0, &(sd3_pattern){&write, 1, 1});
    for (int i = 0; i < 100; i++)
        assert_int_equal(sd3_submit_packed(session, (uint64_t[]){0, UINT64_MAX - 7}, 2, NULL),
                         SD3_OK);
    assert_int_equal(session->steps.bound_count, 1);
    assert_int_equal(sd3_submit_packed(session, (uint64_t[]){0, UINT64_MAX - 6}, 2, NULL),
                     SD3_E_RANGE);
    assert_int_equal(session->tally.thread.accesses, 100);
    sd3_session_destroy(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bound_steps_follow_every_change),
        cmocka_unit_test(steady_records_give_what_their_steps_give),
        cmocka_unit_test(a_trace_gives_back_its_packed_records_on_request),
        cmocka_unit_test(a_session_stops_before_a_record_that_it_cannot_take),
        cmocka_unit_test(sessions_and_writers_refuse_the_same_patterns_and_records),
        cmocka_unit_test(a_familiar_step_is_still_refused_past_the_end_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
