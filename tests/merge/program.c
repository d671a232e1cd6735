#include "merge/program.h"

#include "support/harness.h"
#include "support/random.h"

enum {
    VARIABLES = 3,
    NESTS = 3,
    STATEMENTS = 3, /* Of each loop. */
    LOOPS = 2 * NESTS,
    /* Objects, then for each loop's statements a read, a write and a call, then the last reads. */
    FIRST_STATEMENT = VARIABLES,
    FIRST_LAST_READ = FIRST_STATEMENT + 3 * STATEMENTS * LOOPS,
    ID_RANGE = 101, /* A prime above all of those. */
    ELEMENT = 8,
    ARRAY = 0x10000
};

enum action {
    NOTHING,
    FILL, /* Writes all of a variable. */
    FILL_AND_READ,
    READ,
    UPDATE,
    SHIFT, /* a[i + d] = a[i], where the input chooses d. */
    PRINT
};

struct statement {
    enum action action;
    uint32_t variable;
    bool is_conditional; /* It depends on the input. */
    bool is_called;      /* It reaches the variable through a pointer. */
};

struct run {
    sd3_session *session;
    uint64_t numbering;
    uint64_t elements[VARIABLES];
    struct statement statements[LOOPS][STATEMENTS]; /* Loop 2n + 1 is inside loop 2n. */
    bool has_inner[NESTS];
    struct random input;
    uint64_t odds; /* A condition fails once in so many times. */
    uint64_t shift;
};

static uint32_t id_of(const struct run *run, uint32_t number)
{
    return (uint32_t)((number * (run->numbering % (ID_RANGE - 1) + 1) + run->numbering) % ID_RANGE);
}

static uint32_t first_site(uint32_t loop, uint32_t statement)
{
    return FIRST_STATEMENT + 3 * (loop * STATEMENTS + statement);
}

static void name_site(const struct run *run, uint32_t number, sd3_site_info info)
{
    char name[16];
    snprintf(name, sizeof name, "s%u", number);
    info.name = name;
    sd3_name_site(run->session, id_of(run, number), &info);
}

static void declare_statement(struct run *run, struct random *random, uint32_t loop, uint32_t place)
{
    struct statement *statement = &run->statements[loop][place];
    statement->action =
        (enum action)RANDOM_PICK(random, NOTHING, NOTHING, NOTHING, FILL, FILL_AND_READ,
                                 FILL_AND_READ, READ, UPDATE, UPDATE, SHIFT);
    if (random_one_in(random, 30))
        statement->action = PRINT;
    statement->variable = (uint32_t)random_below(random, VARIABLES);
    statement->is_conditional = random_one_in(random, 3);
    statement->is_called = random_one_in(random, 5);
    bool is_named = statement->action < SHIFT && !statement->is_called;
    sd3_site_info info = {.object = is_named ? SD3_REF(id_of(run, statement->variable)) : 0,
                          .loop = statement->is_called ? 0 : SD3_REF(id_of(run, loop)),
                          .update = statement->action == UPDATE ? SD3_OP_ADD : SD3_OP_NONE};
    name_site(run, first_site(loop, place), info);
    name_site(run, first_site(loop, place) + 1, info);
    name_site(run, first_site(loop, place) + 2, (sd3_site_info){.variable = "callee"});
}

static void declare_loop(struct run *run, struct random *random, uint32_t loop)
{
    static const char *const names[VARIABLES] = {"x", "y", "z"};
    char name[16];
    snprintf(name, sizeof name, "l%u", loop);
    sd3_name_loop(run->session, id_of(run, loop),
                  &(sd3_loop_info){.name = name,
                                   .form = SD3_FORM_C_FOR,
                                   .parent = loop % 2 ? SD3_REF(id_of(run, loop - 1)) : 0});
    for (uint32_t i = 0; i < VARIABLES; i++) {
        uint32_t flags = (random_one_in(random, 4) ? 0U : SD3_VARIABLE_EXCLUSIVE) |
                         (random_one_in(random, 2) ? 0U : SD3_VARIABLE_LIVE_AFTER);
        sd3_declare_variable(run->session, id_of(run, loop),
                             &(sd3_variable_info){.name = names[i],
                                                  .role = SD3_ROLE_OBSERVED,
                                                  .flags = flags,
                                                  .object = SD3_REF(id_of(run, i))});
    }
    for (uint32_t place = 0; place < STATEMENTS; place++)
        declare_statement(run, random, loop, place);
}

static void declare(struct run *run, uint64_t program)
{
    struct random random = {program};
    for (uint32_t i = 0; i < VARIABLES; i++) {
        run->elements[i] = (uint64_t)RANDOM_PICK(&random, 1, 1, 3);
        uint32_t flags = SD3_SITE_VARIABLE | (random_one_in(&random, 3) ? 0U : SD3_SITE_WATCHED) |
                         (random_one_in(&random, 4) ? SD3_SITE_STATIC : 0U);
        name_site(run, i, (sd3_site_info){.flags = flags});
        name_site(run, FIRST_LAST_READ + i, (sd3_site_info){.object = SD3_REF(id_of(run, i))});
    }
    for (uint32_t loop = 0; loop < LOOPS; loop++)
        declare_loop(run, &random, loop);
    for (size_t i = 0; i < NESTS; i++)
        run->has_inner[i] = random_one_in(&random, 2);
}

static uint64_t address_of(uint32_t variable)
{
    return UINT64_C(0x1000) * (variable + 1);
}

static void touch(const struct run *run, uint32_t site, sd3_event_kind kind, uint64_t address)
{
    sd3_access(run->session, id_of(run, site), kind, address, ELEMENT);
}

static void act(const struct run *run, const struct statement *statement, uint32_t site,
                uint64_t index)
{
    enum action action = statement->action;
    if (action == PRINT)
        sd3_report_hazard(run->session, id_of(run, site), SD3_HAZARD_ORDERED_IO);
    if (action == SHIFT) {
        touch(run, site, SD3_READ, ARRAY + index * ELEMENT);
        touch(run, site + 1, SD3_WRITE, ARRAY + (index + run->shift) * ELEMENT);
    }
    for (uint64_t i = 0; action < SHIFT && i < run->elements[statement->variable]; i++) {
        uint64_t address = address_of(statement->variable) + i * ELEMENT;
        if (action == READ || action == UPDATE)
            touch(run, site, SD3_READ, address);
        if (action != READ)
            touch(run, site + 1, SD3_WRITE, address);
        if (action == FILL_AND_READ)
            touch(run, site, SD3_READ, address);
    }
}

static void run_statements(struct run *run, uint32_t loop, uint64_t index)
{
    for (uint32_t place = 0; place < STATEMENTS; place++) {
        const struct statement *statement = &run->statements[loop][place];
        uint32_t site = first_site(loop, place);
        if (statement->action == NOTHING ||
            (statement->is_conditional && random_one_in(&run->input, run->odds)))
            continue;
        if (statement->is_called)
            sd3_call(run->session, id_of(run, site + 2));
        act(run, statement, site, index);
        if (statement->is_called)
            sd3_return(run->session, id_of(run, site + 2), random_one_in(&run->input, 50));
    }
}

/* Returns its trips. */
static uint64_t begin_loop(struct run *run, uint32_t loop)
{
    sd3_begin_loop(run->session, id_of(run, loop));
    sd3_index(run->session, 0, random_one_in(&run->input, 20) ? 2 : 1);
    sd3_work(run->session, 10);
    return (uint64_t)RANDOM_PICK(&run->input, 0, 1, 2, 3, 3, 3, 4, 4);
}

static void run_nest(struct run *run, uint32_t nest)
{
    for (uint64_t i = 0, trips = begin_loop(run, 2 * nest); i < trips; i++) {
        sd3_iter(run->session);
        run_statements(run, 2 * nest, i);
        if (!run->has_inner[nest])
            continue;
        for (uint64_t k = 0, inner = begin_loop(run, 2 * nest + 1); k < inner; k++) {
            sd3_iter(run->session);
            run_statements(run, 2 * nest + 1, 8 * (i + 1) + k);
        }
        sd3_end_loop(run->session);
    }
    sd3_end_loop(run->session);
}

static void run_on(struct run *run, uint64_t input)
{
    run->input = (struct random){input};
    run->odds = (uint64_t)RANDOM_PICK(&run->input, 1, 2, 1000, 1000);
    run->shift = (uint64_t)RANDOM_PICK(&run->input, 0, 0, 1, 2);
    for (uint32_t i = 0; i < VARIABLES; i++)
        sd3_alloc(run->session, id_of(run, i), address_of(i), run->elements[i] * ELEMENT);
    for (uint32_t nest = 0; nest < NESTS; nest++)
        if (!random_one_in(&run->input, 4))
            run_nest(run, nest);
    for (uint32_t i = 0; i < VARIABLES; i++)
        if (random_one_in(&run->input, 3))
            touch(run, FIRST_LAST_READ + i, SD3_READ, address_of(i));
    sd3_free(run->session, 0, 2 * (uint64_t)ARRAY);
}

sd3_profile *profile_program(uint64_t program, const uint64_t *inputs, size_t count,
                             uint64_t numbering, sd3_options options)
{
    struct run run = {.numbering = numbering};
    options.engine = SD3_ENGINE_PAIRWISE;
    REQUIRE(sd3_session_create(&options, &run.session) == SD3_OK);
    declare(&run, program);
    for (size_t i = 0; i < count; i++)
        run_on(&run, inputs[i]);
    sd3_profile *profile;
    REQUIRE(sd3_take_profile(run.session, &profile) == SD3_OK);
    sd3_session_destroy(run.session);
    return profile;
}
