/* regions_test.c - random programs with loops and calls, against the oracle for regions. */
#include "base/compiler.h"
#include "support/feed.h"
#include "support/random.h"
#include "support/regions_oracle.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    FUNCTIONS = 4,
    MOST_STATEMENTS = 200,
    MOST_LEVELS = 11,
    MOST_EVENTS = 1500,
    MOST_CALL_DEPTH = 6
};

/* Its place in the program is its site or loop, unless it borrows an earlier one's. */
struct statement {
    sd3_event_kind kind;
    uint32_t id;
    struct statement *next, *body;
    uint64_t chance; /* It runs one time in so many. */
    int64_t base, size, factors[MOST_LEVELS];
    bool scatters; /* Of an access: its address is random. Of a loop: its trips are. */
    bool indexed, iter_last;
    int64_t step, trips;
    unsigned callee;
};

struct program {
    struct random random;
    struct statement statements[MOST_STATEMENTS], *functions[FUNCTIONS];
    uint32_t count;
    int64_t arena, origin, grain;
    unsigned levels, width, call_chances, hazard_chances;
    bool unwinds;
    event_list events;
};

static sd3_event_kind pick_kind(struct program *program, unsigned level)
{
    struct random *random = &program->random;
    if (level < program->levels && (random_one_in(random, 4) || program->width == 1))
        return SD3_BEGIN;
    if (random_one_in(random, program->call_chances))
        return SD3_CALL;
    if (random_one_in(random, program->hazard_chances))
        return SD3_HAZARD;
    if (random_one_in(random, 8))
        return (sd3_event_kind)RANDOM_PICK(random, SD3_WORK, SD3_WORK, SD3_FREE, SD3_ALLOC);
    return random_one_in(random, 3) ? SD3_WRITE : SD3_READ;
}

static void fill_statement(struct program *program, struct statement *statement)
{
    struct random *random = &program->random;
    statement->chance = (uint64_t)RANDOM_PICK(random, 1, 1, 1, 1, 2, 5);
    statement->base = random_between(random, 0, program->arena);
    statement->size = program->grain > 1 ? program->grain
                                         : RANDOM_PICK(random, 0, 1, 1, 2, 3, 4, 4, 8, 8, 16, 70);
    for (size_t i = 0; i < MOST_LEVELS; i++)
        statement->factors[i] = RANDOM_PICK(random, 0, 0, 0, 1, 1, -1, 2, 4, 8);
    statement->scatters = random_one_in(random, 5);
    statement->indexed = !random_one_in(random, 4);
    statement->iter_last = random_one_in(random, 6);
    statement->step = RANDOM_PICK(random, 1, 1, 1, -1, -1, 2, -3);
    statement->trips = program->levels > 4 ? RANDOM_PICK(random, 1, 2, 2)
                                           : RANDOM_PICK(random, 1, 2, 3, 3, 4, 5, 12);
    statement->callee = (unsigned)random_below(random, FUNCTIONS);
    if (statement->kind == SD3_HAZARD)
        statement->size = random_between(random, 0, SD3_HAZARD_THREAD_LOCAL);
}

static struct statement *make_block(struct program *program, unsigned level)
{
    struct random *random = &program->random;
    struct statement *first = NULL;
    int64_t length = random_between(random, 1, level < program->levels ? program->width : 5);
    while (length-- && program->count < MOST_STATEMENTS) {
        struct statement *statement = &program->statements[program->count];
        *statement = (struct statement){pick_kind(program, level), program->count++, first};
        fill_statement(program, statement);
        const struct statement *other = &program->statements[random_below(random, program->count)];
        if (other->kind == statement->kind && random_one_in(random, 3)) {
            statement->id = other->id;
            statement->step = other->step;
            statement->indexed = other->indexed;
        }
        if (statement->kind == SD3_BEGIN)
            statement->body = make_block(program, level + 1);
        first = statement;
    }
    return first;
}

/* Where a function's run has got to. The last index is what its caller passed. */
struct frame {
    int64_t indices[MOST_LEVELS];
    unsigned level, depth;
    bool in_loop;
};

/* False if an exception is passing through. */
static bool run_block(struct program *program, const struct statement *block, struct frame frame);

static int64_t evaluate(struct program *program, const struct statement *statement,
                        const struct frame *frame)
{
    int64_t value = statement->base;
    for (size_t i = 0; i < MOST_LEVELS; i++)
        value += statement->factors[i] * frame->indices[i];
    if (statement->scatters)
        value = random_between(&program->random, 0, program->arena);
    return (value % program->arena + program->arena) % program->arena;
}

static void run_loop(struct program *program, const struct statement *loop, struct frame frame)
{
    int64_t trips = loop->scatters ? random_between(&program->random, 0, loop->trips) : loop->trips;
    int64_t index = loop->base % 5 - 2;
    if (frame.level && loop->factors[0] == 1)
        index += frame.indices[frame.level - 1];
    add_event(&program->events, SD3_BEGIN, loop->id, 0, 0);
    if (loop->indexed)
        add_event(&program->events, SD3_INDEX, 0, (uint64_t)index, (uint64_t)loop->step);
    frame.in_loop = true;
    for (frame.level++; trips-- && program->events.count < MOST_EVENTS; index += loop->step) {
        frame.indices[frame.level - 1] = index;
        if (!loop->iter_last)
            add_event(&program->events, SD3_ITER, 0, 0, 0);
        run_block(program, loop->body, frame);
        if (loop->iter_last)
            add_event(&program->events, SD3_ITER, 0, 0, 0);
    }
    add_event(&program->events, SD3_END_LOOP, 0, 0, 0);
}

static bool run_call(struct program *program, const struct statement *call, struct frame frame)
{
    if (frame.depth == MOST_CALL_DEPTH)
        return true;
    struct frame inner = {.depth = frame.depth + 1, .in_loop = frame.in_loop};
    inner.indices[MOST_LEVELS - 1] = evaluate(program, call, &frame);
    add_event(&program->events, SD3_CALL, call->id, 0, 0);
    bool returned = run_block(program, program->functions[call->callee], inner);
    if (!returned && random_one_in(&program->random, 2))
        return false;
    add_event(&program->events, SD3_RETURN, call->id, 0,
              !returned && random_one_in(&program->random, 2));
    return true;
}

static bool run_block(struct program *program, const struct statement *block, struct frame frame)
{
    for (const struct statement *next = block; next && program->events.count < MOST_EVENTS;
         next = next->next) {
        if (!random_one_in(&program->random, next->chance))
            continue;
        if (program->unwinds && frame.depth && random_one_in(&program->random, 20))
            return false;
        if (next->kind == SD3_BEGIN) {
            run_loop(program, next, frame);
        } else if (next->kind == SD3_CALL) {
            if (!run_call(program, next, frame))
                return false;
        } else if (frame.in_loop || next->kind != SD3_HAZARD ||
                   next->size != SD3_HAZARD_EARLY_EXIT) {
            int64_t address = program->origin + program->grain * evaluate(program, next, &frame);
            add_event(&program->events, next->kind, next->id, (uint64_t)address,
                      (uint64_t)next->size);
        }
    }
    return true;
}

static event_list make_events(uint64_t seed)
{
    struct program *program = allocate_zeroed(1, sizeof *program);
    struct random *random = &program->random;
    random->state = seed;
    program->arena = RANDOM_PICK(random, 3, 12, 40, 150, 900);
    program->origin = RANDOM_PICK(random, 0, 4096 - 32);
    program->grain = RANDOM_PICK(random, 1, 1, 4, 8);
    program->levels = (unsigned)RANDOM_PICK(random, 0, 1, 2, 2, 3, 3, 4, MOST_LEVELS - 1);
    program->width = program->levels > 4 ? 1 : (unsigned)RANDOM_PICK(random, 1, 3, 5, 8, 14);
    program->call_chances = (unsigned)RANDOM_PICK(random, 2, 3, 6, 1000);
    program->hazard_chances = (unsigned)RANDOM_PICK(random, 5, 30, 1000, 1000);
    program->unwinds = random_one_in(random, 4);
    for (size_t i = 0; i < FUNCTIONS; i++)
        program->functions[i] = make_block(program, 0);
    /* Half of the programs lie in one loop, which carries what their functions share. */
    bool in_loop = random_one_in(random, 2);
    if (in_loop)
        add_event(&program->events, SD3_BEGIN, MOST_STATEMENTS, 0, 0);
    for (size_t i = 0; i < 3 * (size_t)FUNCTIONS; i++) {
        if (in_loop && random_one_in(random, 2))
            add_event(&program->events, SD3_ITER, 0, 0, 0);
        run_block(program, program->functions[i % FUNCTIONS], (struct frame){.in_loop = in_loop});
    }
    if (in_loop)
        add_event(&program->events, SD3_END_LOOP, 0, 0, 0);
    event_list events = program->events;
    free(program);
    /* A profile may be taken at any time. */
    if (seed % 8 == 0)
        events.count -= events.count / 3;
    return events;
}

static sd3_profile *profile_of(const event_list *events, uint64_t seed)
{
    sd3_session *session;
    sd3_profile *profile;
    sd3_options options = {.nests = true, .jobs = seed % 16 == 1 ? 3 : 1};
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    feed_events(session, (enum feed)(seed / 8 % FEED_COUNT), events->items, events->count);
    sd3_take_profile(session, &profile);
    assert_string_equal(sd3_session_error(session), "");
    sd3_session_destroy(session);
    return profile;
}

/* What the programs must have shown, or the test has lost its edge. */
struct harvest {
    size_t deep_vectors, passages, better_contexts, independent_pairs, recursive_pairs;
    size_t conflicts[SD3_CONFLICT_UNWOUND + 1];
};

static void gather(struct harvest *harvest, const sd3_profile *profile)
{
    for (size_t i = 0; i < profile->dependence_count; i++) {
        const sd3_dependence_detail *detail = profile->dependences[i].detail;
        harvest->passages += detail && detail->passage_count;
        harvest->deep_vectors += detail && detail->vectors[0].depth == SD3_MAX_NEST_DEPTH;
    }
    for (const sd3_loop *loop = profile->loops; loop < profile->loops + profile->loop_count; loop++)
        for (size_t i = 0; i < loop->detail->context_count; i++)
            harvest->better_contexts +=
                loop->verdict == SD3_SERIAL && loop->detail->contexts[i].verdict == SD3_PARALLEL;
    for (size_t i = 0; i < profile->regions->pair_count; i++) {
        const sd3_call_pair *pair = &profile->regions->pairs[i];
        harvest->independent_pairs += pair->verdict == SD3_PAIR_INDEPENDENT;
        harvest->recursive_pairs += pair->recursive;
        harvest->conflicts[pair->conflict.kind]++;
    }
}

static void expect_variety(const struct harvest *harvest)
{
    assert_true(harvest->deep_vectors && harvest->passages && harvest->better_contexts);
    assert_true(harvest->independent_pairs && harvest->recursive_pairs);
    for (size_t kind = 0; kind < COUNT_OF(harvest->conflicts); kind++)
        assert_true(harvest->conflicts[kind]);
}

static void regions_agree_with_the_oracle(void **state)
{
    enum {
        USUAL_COUNT = 1500
    };
    (void)state;
    uint64_t first = first_seed();
    uint64_t count = case_count(USUAL_COUNT);
    struct harvest harvest = {0};
    size_t failures = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        event_list events = make_events(seed);
        struct history history = history_of(events.items, events.count);
        sd3_profile *profile = profile_of(&events, seed);
        const char *checks[] = {check_loop_details(&history, profile),
                                check_dependence_details(&history, profile),
                                check_call_pairs(&history, profile)};
        for (size_t i = 0; i < COUNT_OF(checks); i++) {
            if (checks[i])
                print_error("seed %" PRIu64 ", of %zu events: %s\n", seed, events.count, checks[i]);
            failures += checks[i] != NULL;
        }
        gather(&harvest, profile);
        sd3_profile_destroy(profile);
        history_destroy(&history);
        free(events.items);
    }
    assert_int_equal(failures, 0);
    if (count >= USUAL_COUNT)
        expect_variety(&harvest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(regions_agree_with_the_oracle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
