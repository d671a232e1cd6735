/*
 * A repeat gives the profile of its events, in a session and through both forms of trace.
 *
 * SD3_TEST_SEED is the first seed and SD3_TEST_COUNT the number of scenarios of each style.
 */
#include "base/compiler.h"
#include "support/divided.h"
#include "support/oracle.h"
#include "support/pack.h"
#include "support/probe.h"
#include "support/profile_text.h"
#include "support/random.h"
#include "support/scenario.h"

#include <sd3/trace.h>

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    TIME_LOOP = 77,
    OUTER_TIMES = 4,
    MOST_ADDED_EVENTS = 6000,
    LONG_TIMES = 300 /* More iterations than an op can carry. */
};

/* Events from `first` up to `end` happen so many times. */
struct piece {
    size_t first;
    size_t end;
    uint64_t times;
};

struct program {
    event_list events;
    ARRAY_OF(struct piece) pieces;
};

struct block {
    sd3_message events; /* Unless it has `words`. */
    ARRAY_OF(uint64_t) words;
    sd3_receiver *receive;
    void *target;
    uint64_t plays;
    sd3_status later; /* What play_unsteadily returns. */
};

static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    struct block *block = context;
    sd3_message packed = {SD3_MESSAGE_PACKED,
                          .as.packed = {block->words.items, block->words.count}};
    block->plays++;
    return receive(target, block->words.count ? &packed : &block->events);
}

static sd3_status to_session(void *session, const sd3_message *message)
{
    return sd3_apply(session, message);
}

static sd3_status to_writer(void *writer, const sd3_message *message)
{
    return sd3_writer_put(writer, message);
}

static struct block block_of(const sd3_event *events, size_t count)
{
    return (struct block){{SD3_MESSAGE_EVENTS, .as.events = {events, count}}};
}

/* Puts a loop around the scenario, whose statements fall into its iterations at random. */
static event_list in_time_loop(event_list inner, struct random *random)
{
    event_list events = {0};
    size_t depth = 0;
    add_event(&events, SD3_BEGIN, TIME_LOOP, 0, 0);
    for (size_t i = 0; i < inner.count; i++) {
        uint32_t kind = inner.items[i].kind;
        if (depth == 0 && random_one_in(random, kind == SD3_BEGIN ? 2 : 8))
            add_event(&events, SD3_ITER, 0, 0, 0);
        depth += (size_t)((kind == SD3_BEGIN) - (kind == SD3_END_LOOP));
        REQUIRE(ARRAY_PUSH(events, inner.items[i]));
    }
    for (depth++; depth > 0; depth--)
        add_event(&events, SD3_END_LOOP, 0, 0, 0);
    free(inner.items);
    return events;
}

/* The end of up to so many iterations, the last of which may stop between any two statements. */
static size_t end_of_block(const event_list *events, size_t first, struct random *random)
{
    int64_t iterations = RANDOM_PICK(random, 1, 1, 1, 2, 2, 2, 3);
    bool stops_early = random_one_in(random, 4);
    for (size_t end = first + 1, depth = 0;; end++) {
        uint32_t kind = events->items[end].kind;
        if (depth == 0 && (kind == SD3_END_LOOP || (kind == SD3_ITER && --iterations == 0) ||
                           (stops_early && random_one_in(random, 4))))
            return end;
        depth += (size_t)((kind == SD3_BEGIN) - (kind == SD3_END_LOOP));
    }
}

static struct program make_program(enum scenario_style style, uint64_t seed)
{
    struct random random = {seed};
    event_list scenario = scenario_generate(style, seed);
    scenario_add_variables(&scenario, seed);
    if (seed % 2)
        scenario_add_annotations(&scenario, seed);
    struct program program = {in_time_loop(scenario, &random)};
    const event_list *events = &program.events;
    size_t plain = 0, added = 0;
    for (size_t at = 0, depth = 0; at < events->count && added < MOST_ADDED_EVENTS; at++) {
        uint32_t kind = events->items[at].kind;
        depth += (size_t)((kind == SD3_BEGIN) - (kind == SD3_END_LOOP));
        if (depth == 0 ||
            !random_one_in(&random, kind != SD3_ITER ? 500
                                    : depth == 1     ? 2
                                                     : 30) ||
            (kind != SD3_ITER && kind > SD3_WRITE))
            continue;
        size_t end = end_of_block(events, at, &random);
        uint64_t times = end - at < 20 && random_one_in(&random, 8)
                             ? LONG_TIMES
                             : (uint64_t)RANDOM_PICK(&random, 1, 2, 3, 3, 4, 5, 6);
        REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){plain, at, 1}));
        REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){at, end, times}));
        added += (end - at) * (times - 1);
        plain = end;
        at = end - 1;
    }
    REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){plain, events->count, 1}));
    return program;
}

static void write_out(event_list *all, const struct program *program)
{
    for (size_t i = 0; i < program->pieces.count; i++) {
        struct piece piece = program->pieces.items[i];
        for (uint64_t time = 0; time < piece.times; time++)
            for (size_t at = piece.first; at < piece.end; at++)
                REQUIRE(ARRAY_PUSH(*all, program->events.items[at]));
    }
}

static char *run_oracle(const event_list *all)
{
    struct oracle *oracle = oracle_create();
    for (size_t i = 0; i < all->count; i++)
        oracle_apply(oracle, &all->items[i]);
    char *text = profile_text(oracle_profile(oracle));
    oracle_destroy(oracle);
    return text;
}

static void keep_records(void *context, const sd3_message *message)
{
    struct block *block = context;
    if (message->kind != SD3_MESSAGE_PACKED)
        assert_int_equal(block->receive(block->target, message), SD3_OK);
    for (size_t i = 0; message->kind == SD3_MESSAGE_PACKED && i < message->as.packed.count; i++)
        REQUIRE(ARRAY_PUSH(block->words, message->as.packed.words[i]));
}

/* Returns how many blocks were played fewer times than they happen. */
static size_t send(const struct program *program, bool packs, sd3_receiver *receive, void *target)
{
    size_t shortened = 0;
    uint32_t pattern = 0;
    for (size_t i = 0; i < program->pieces.count; i++) {
        struct piece piece = program->pieces.items[i];
        const sd3_event *events = program->events.items + piece.first;
        struct block block = block_of(events, piece.end - piece.first);
        block.receive = receive;
        block.target = target;
        if (packs && i % 8 < 5 && piece.end - piece.first < MOST_PACK_PATTERNS)
            pattern = pack_events(events, piece.end - piece.first, pattern, LONGEST_PACK_PATTERN,
                                  keep_records, &block);
        sd3_message repeat = {SD3_MESSAGE_REPEAT, .as.repeat = {piece.times, play, &block}};
        assert_int_equal(receive(target, &repeat), SD3_OK);
        shortened += block.plays < piece.times;
        free(block.words.items);
    }
    return shortened;
}

static size_t send_packed(const struct program *program, sd3_receiver *receive, void *target)
{
    return send(program, true, receive, target);
}

static sd3_session *new_session(sd3_options options)
{
    sd3_session *session;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    scenario_name_variables(session);
    return session;
}

static void expect_profile(sd3_session *session, const char *expected, uint64_t seed)
{
    sd3_profile *profile;
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    char *actual = profile_text(profile);
    if (strcmp(expected, actual) != 0) {
        print_first_difference(stderr, expected, actual);
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails", seed);
    }
    free(actual);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
}

/* Returns the reader's last status, and leaves its error in `error`. */
static sd3_status replay(FILE *file, bool keeps, sd3_session *session, char error[static 200])
{
    sd3_reader *reader;
    sd3_status status = sd3_reader_create(file, "t", &reader);
    if (keeps)
        sd3_reader_keep_packed(reader);
    for (sd3_message message; !status && (status = sd3_reader_next(reader, &message)) == SD3_OK;) {
        assert_true(keeps || message.kind != SD3_MESSAGE_REPEAT);
        assert_int_equal(sd3_apply(session, &message), SD3_OK);
    }
    snprintf(error, 200, "%s", sd3_reader_error(reader));
    sd3_reader_destroy(reader);
    fclose(file);
    return status;
}

/* Returns how many blocks it knows to have been played fewer times than they happen. */
typedef size_t sender(const struct program *program, sd3_receiver *receive, void *target);

static sd3_session *through_trace(const struct program *program, sender *send_program,
                                  sd3_trace_format format, bool keeps)
{
    FILE *file = tmpfile();
    sd3_writer *writer = NULL;
    char error[200];
    REQUIRE(file && sd3_writer_create(file, format, &writer) == SD3_OK);
    send_program(program, to_writer, writer);
    assert_int_equal(sd3_writer_finish(writer), SD3_OK);
    sd3_writer_destroy(writer);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    sd3_session *session = new_session((sd3_options){0});
    assert_int_equal(replay(file, keeps, session, error), SD3_END);
    return session;
}

/* A follower gets every block, though the engine does not. */
static void expect_followed(const struct program *program, sender *send_program,
                            const event_list *all, const char *expected, uint64_t seed)
{
    sd3_session *session = probed_session((sd3_options){.jobs = (unsigned)(1 + seed / 2 % 2)});
    scenario_name_variables(session);
    send_program(program, to_session, session);
    if (!probe_has_seen(session, all->items, all->count))
        fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails", seed);
    expect_profile(session, expected, seed);
}

static void feed_shard(sd3_session *session, uint32_t shard, void *program)
{
    scenario_name_variables(session);
    send(program, shard % 2, to_session, session);
}

static void repeats_agree_with_the_oracle(void **state)
{
    uint64_t first = first_seed();
    uint64_t count = case_count(24);
    size_t shortened = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct program program = make_program(*(enum scenario_style *)*state, seed);
        event_list all = {0};
        write_out(&all, &program);
        char *expected = run_oracle(&all);
        sd3_session *session = new_session((sd3_options){
            seed % 10 ? SD3_ENGINE_SD3 : SD3_ENGINE_PAIRWISE, (unsigned)(1 + seed % 3)});
        shortened += send_packed(&program, to_session, session);
        expect_profile(session, expected, seed);
        if (seed % 3 == 2 && !shards_give(expected, seed, feed_shard, &program))
            fail_msg("SD3_TEST_SEED=%" PRIu64 " SD3_TEST_COUNT=1 fails in shards", seed);
        if (seed % 3 == 1)
            expect_followed(&program, send_packed, &all, expected, seed);
        free(all.items);
        if (seed % 3 == 0)
            expect_profile(
                through_trace(&program, send_packed, (sd3_trace_format)(seed % 2), seed % 4 < 2),
                expected, seed);
        free(expected);
        free(program.events.items);
        free(program.pieces.items);
    }
    assert_true(count < 20 || shortened > count / 2);
}

/* One record has a value from before the repeat, and one that crosses the whole block. */
static void the_least_distance_may_come_from_before_the_repeat(void **state)
{
    (void)state;
    for (size_t iterations = 1; iterations <= 4; iterations++) {
        struct program program = {0};
        event_list *events = &program.events, all = {0};
        add_event(events, SD3_BEGIN, TIME_LOOP, 0, 0);
        add_event(events, SD3_WRITE, 0, 64, 8);
        size_t first = events->count;
        add_event(events, SD3_ITER, 0, 0, 0);
        add_event(events, SD3_READ, 1, 64, 8);
        add_event(events, SD3_WRITE, 0, 72, 8);
        for (size_t i = 1; i < iterations; i++)
            add_event(events, SD3_ITER, 0, 0, 0);
        add_event(events, SD3_READ, 1, 72, 8);
        size_t end = events->count;
        add_event(events, SD3_END_LOOP, 0, 0, 0);
        REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){0, first, 1}));
        REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){first, end, 10}));
        REQUIRE(ARRAY_PUSH(program.pieces, (struct piece){end, events->count, 1}));

        write_out(&all, &program);
        char *expected = run_oracle(&all);
        sd3_session *session = new_session((sd3_options){0});
        send(&program, false, to_session, session);
        expect_profile(session, expected, 0);
        free(expected);
        free(all.items);
        free(events->items);
        free(program.pieces.items);
    }
}

struct outer_block {
    const struct program *program;
    uint64_t plays;
};

/* One iteration, which is the whole program with its repeats. */
static sd3_status play_program(void *context, sd3_receiver *receive, void *target)
{
    struct outer_block *outer = context;
    sd3_status status = receive(target, &(sd3_message){.as.events = {&(sd3_event){SD3_ITER}, 1}});
    outer->plays++;
    send(outer->program, false, receive, target);
    return status;
}

static const sd3_event outer_begin = {SD3_BEGIN, TIME_LOOP + 1}, outer_end = {SD3_END_LOOP};

static size_t send_nested(const struct program *program, sd3_receiver *receive, void *target)
{
    struct outer_block outer = {program};
    receive(target, &(sd3_message){.as.events = {&outer_begin, 1}});
    receive(target,
            &(sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = {OUTER_TIMES, play_program, &outer}});
    receive(target, &(sd3_message){.as.events = {&outer_end, 1}});
    return outer.plays < OUTER_TIMES;
}

static void nested_repeats_agree_with_the_oracle(void **state)
{
    (void)state;
    uint64_t first = first_seed(), shortened = 0;
    uint64_t count = case_count(8);
    for (uint64_t seed = first; seed < first + count; seed++) {
        struct program program = make_program(seed % 3 ? STYLE_MIXED : STYLE_POINTS, seed);
        event_list all = {0};
        REQUIRE(ARRAY_PUSH(all, outer_begin));
        for (int time = 0; time < OUTER_TIMES; time++) {
            add_event(&all, SD3_ITER, 0, 0, 0);
            write_out(&all, &program);
        }
        REQUIRE(ARRAY_PUSH(all, outer_end));
        char *expected = run_oracle(&all);
        expect_followed(&program, send_nested, &all, expected, seed);
        free(all.items);

        sd3_session *session = new_session((sd3_options){.jobs = (unsigned)(1 + seed % 3)});
        shortened += send_nested(&program, to_session, session);
        expect_profile(session, expected, seed);
        expect_profile(
            through_trace(&program, send_nested, (sd3_trace_format)(seed % 2), seed % 4 < 2),
            expected, seed);
        free(expected);
        free(program.events.items);
        free(program.pieces.items);
    }
    assert_true(count < 8 || shortened > count / 2);
}

static const sd3_event step[] = {
    {SD3_ITER}, {SD3_READ, 1, 64, 8}, {SD3_READ, 2, 72, 8}, {SD3_WRITE, 3, 72, 8}};

/* Writes what `step` only reads, and then repeats the events. */
static sd3_status repeat_in_loop(sd3_session *session, const sd3_event *events, size_t count,
                                 uint64_t times)
{
    struct block block = block_of(events, count);
    sd3_begin_loop(session, 0);
    sd3_access(session, 0, SD3_WRITE, 64, 8);
    sd3_begin_loop(session, 1);
    sd3_end_loop(session);
    sd3_submit_repeat(session, &(sd3_repeat){times, play, &block});
    return sd3_end_loop(session);
}

static void the_longest_repeat_costs_two_blocks(void **state)
{
    (void)state;
    sd3_session *session = new_session((sd3_options){.jobs = 2});
    sd3_profile *profile;
    repeat_in_loop(session, step, COUNT_OF(step), SD3_MAX_ITERATIONS);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    const sd3_dependence *old = &profile->dependences[0];
    assert_true(old->type == SD3_RAW && old->source == 0 && old->bytes == 8 * SD3_MAX_ITERATIONS);
    assert_true(old->min_distance == 1 && old->max_distance == SD3_MAX_ITERATIONS);
    assert_int_equal(profile->loops[0].iterations, SD3_MAX_ITERATIONS);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
}

static sd3_status play_repeat(void *repeat, sd3_receiver *receive, void *target)
{
    return receive(target, &(sd3_message){SD3_MESSAGE_REPEAT, .as.repeat = *(sd3_repeat *)repeat});
}

static void iterations_past_the_limit_are_refused_at_once(void **state)
{
    (void)state;
    for (sd3_engine engine = SD3_ENGINE_SD3; engine <= SD3_ENGINE_PAIRWISE; engine++) {
        struct block block = block_of(step, COUNT_OF(step));
        sd3_repeat inner = {1024, play, &block}, outer = {(1 << 30) + 1, play_repeat, &inner};
        sd3_session *session = new_session((sd3_options){engine});
        sd3_begin_loop(session, 0);
        assert_int_equal(sd3_submit_repeat(session, &outer), SD3_E_LIMIT);
        assert_int_equal(block.plays, 1);
        sd3_session_destroy(session);
    }
}

static void a_block_with_no_iteration_costs_two_or_is_passed_over(void **state)
{
    (void)state;
    for (uint32_t only = 1; only <= 2; only++) {
        struct block block = block_of(step + 2, 2);
        sd3_session *session = new_session((sd3_options){.only_thread = SD3_REF(only)});
        sd3_profile *profile;
        sd3_switch_thread(session, 1);
        sd3_submit_repeat(session, &(sd3_repeat){SD3_MAX_ITERATIONS, play, &block});
        assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
        assert_int_equal(profile->dependence_count, only == 1 ? 3 : 0);
        for (size_t i = 0; i < profile->dependence_count; i++)
            assert_int_equal(profile->dependences[i].count,
                             SD3_MAX_ITERATIONS - (profile->dependences[i].type != SD3_WAR));
        sd3_profile_destroy(profile);
        sd3_session_destroy(session);
    }
}

/* After the first time, it is empty. */
static sd3_status play_unsteadily(void *context, sd3_receiver *receive, void *target)
{
    struct block *block = context;
    if (block->plays == 0)
        return play(block, receive, target);
    return block->later;
}

static void a_block_that_changes_or_fails_leaves_no_profile(void **state)
{
    (void)state;
    for (uint32_t fails = 0; fails <= 1; fails++) {
        struct block block = block_of(step, COUNT_OF(step));
        sd3_session *session = new_session((sd3_options){0});
        sd3_profile *profile;
        block.later = fails ? SD3_E_IO : SD3_OK;
        sd3_begin_loop(session, 0);
        sd3_submit_repeat(session, &(sd3_repeat){100, play_unsteadily, &block});
        assert_int_equal(sd3_take_profile(session, &profile), fails ? SD3_E_IO : SD3_E_ARGUMENT);
        assert_null(profile);
        sd3_session_destroy(session);
    }
}

static void bad_repeats_are_refused(void **state)
{
    (void)state;
    const uint64_t most = SD3_MAX_ITERATIONS;
    const struct {
        sd3_event events[2];
        uint64_t times;
        sd3_status status;
    } cases[] = {
        {{{SD3_ITER}, {SD3_WORK}}, most + 1, SD3_E_LIMIT},
        {{{SD3_ITER}, {SD3_ITER}}, most, SD3_E_LIMIT},
        {{{SD3_ITER}, {SD3_WRITE, 0, 0, 1U << 30}}, most, SD3_E_LIMIT},
        {{{SD3_ITER}, {SD3_END_LOOP}}, 5, SD3_E_UNBALANCED},
        {{{SD3_ITER}, {SD3_READ, 0, UINT64_MAX, 2}}, 5, SD3_E_RANGE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sd3_session *session = new_session((sd3_options){0});
        assert_int_equal(repeat_in_loop(session, cases[i].events, 2, cases[i].times),
                         cases[i].status);
        sd3_session_destroy(session);
    }
    sd3_session *session = new_session((sd3_options){0});
    assert_int_equal(sd3_submit_repeat(session, &(sd3_repeat){3}), SD3_E_ARGUMENT);
    sd3_session_destroy(session);
}

static void bad_brackets_name_their_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"repeat 0\n", "t:1: a repeat needs 1 to 2^40 times"},
        {"repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2\n"
         "repeat 2\n",
         "t:9: repeats are nested more than 8 deep"},
        {"work 1\nend-repeat\n", "t:2: 'end-repeat' without a matching 'repeat'"},
        {"repeat 2\nbegin a\nend-repeat\nend\n", "t:3: a repeat must end just the loops"},
        {"begin a\nrepeat 2\nend\nbegin a\nend-repeat\nend\n", "t:5: a repeat must end just"},
        {"repeat 2\nthread 1\nend-repeat\n", "t:3: a repeat must end just"},
        {"repeat 2\nwork 1\n", "t: a repeat is open at the end of the trace"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[200], error[200];
        size_t length = (size_t)snprintf(text, sizeof text, "%s", cases[i][0]);
        sd3_session *session = new_session((sd3_options){0});
        assert_true(replay(fmemopen(text, length, "r"), true, session, error) < SD3_OK);
        error[strlen(cases[i][1])] = '\0';
        assert_string_equal(error, cases[i][1]);
        sd3_session_destroy(session);
    }
}

int main(void)
{
    enum scenario_style styles[] = {STYLE_SWEEPS, STYLE_STRIDES, STYLE_MIXED, STYLE_POINTS,
                                    STYLE_DEEP};
    const struct CMUnitTest tests[] = {
        {"sweeps", repeats_agree_with_the_oracle, NULL, NULL, &styles[0]},
        {"strides", repeats_agree_with_the_oracle, NULL, NULL, &styles[1]},
        {"mixed", repeats_agree_with_the_oracle, NULL, NULL, &styles[2]},
        {"points", repeats_agree_with_the_oracle, NULL, NULL, &styles[3]},
        {"deep", repeats_agree_with_the_oracle, NULL, NULL, &styles[4]},
        cmocka_unit_test(the_least_distance_may_come_from_before_the_repeat),
        cmocka_unit_test(nested_repeats_agree_with_the_oracle),
        cmocka_unit_test(the_longest_repeat_costs_two_blocks),
        cmocka_unit_test(iterations_past_the_limit_are_refused_at_once),
        cmocka_unit_test(a_block_with_no_iteration_costs_two_or_is_passed_over),
        cmocka_unit_test(a_block_that_changes_or_fails_leaves_no_profile),
        cmocka_unit_test(bad_repeats_are_refused),
        cmocka_unit_test(bad_brackets_name_their_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
