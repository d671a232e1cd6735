#include "support/model_nest.h"

#include "support/harness.h"
#include "support/random.h"

#include <string.h>

/* Subscripts are taken modulo SIDE, which only the widest of them reach. */
enum {
    ARRAYS = 3,
    SIDE = 32
};

static const char *const counter_names[MODEL_DEPTH] = {"i", "j", "k"};

static struct model_loop random_loop(struct random *random, int place)
{
    struct model_loop loop = {.low.constant = (int)random_between(random, 0, 2),
                              .high.constant = (int)random_between(random, 6, 8),
                              .step = (int)RANDOM_PICK(random, 1, 1, 1, 1, -1, -1, 2, -2)};
    if (place == 0 || random_one_in(random, 2))
        return loop;
    size_t outer = random_below(random, (uint64_t)place);
    switch (random_below(random, 4)) {
    case 0:
        loop.low.factors[outer] = 1;
        break;
    case 1:
        loop.high = (struct affine){(int)random_between(random, -1, 1)};
        loop.high.factors[outer] = 1;
        break;
    case 2:
        loop.high.factors[outer] = -1;
        break;
    default:
        loop.low.factors[outer] = loop.high.factors[outer] = 1;
    }
    return loop;
}

static struct affine random_subscript(struct random *random, int depth)
{
    struct affine subscript = {4};
    for (int64_t terms = RANDOM_PICK(random, 0, 1, 1, 1, 1, 1, 2); terms--;)
        subscript.factors[random_below(random, (uint64_t)depth)] = 1;
    return subscript;
}

/* Most references to an array differ only in their offsets, as in a stencil. */
static struct model_reference random_reference(struct random *random, int depth,
                                               const struct model_reference *usual)
{
    struct model_reference reference = *usual;
    if (random_one_in(random, 8)) {
        reference.row = random_subscript(random, depth);
        reference.column = random_subscript(random, depth);
    }
    reference.row.constant += (int)RANDOM_PICK(random, -2, -1, -1, 0, 0, 0, 1, 2);
    reference.column.constant += (int)RANDOM_PICK(random, -2, -1, -1, 0, 0, 0, 1, 2);
    return reference;
}

struct model_nest random_model_nest(uint64_t seed)
{
    struct random random = {seed};
    struct model_nest nest = {.depth = (int)random_between(&random, 2, MODEL_DEPTH)};
    nest.statement_count = (int)RANDOM_PICK(&random, 1, 1, MODEL_STATEMENTS);
    if (random_one_in(&random, 3))
        nest.scalar = (enum model_scalar)random_below(&random, SCALAR_KINDS);
    for (int place = 0; place < nest.depth; place++)
        nest.loops[place] = random_loop(&random, place);

    struct model_reference usual[ARRAYS];
    for (int array = 0; array < ARRAYS; array++) {
        usual[array] = (struct model_reference){array, {4, {1}}, {4, {0, 1}}};
        if (nest.depth == MODEL_DEPTH || random_one_in(&random, 3)) {
            usual[array].row = random_subscript(&random, nest.depth);
            usual[array].column = random_subscript(&random, nest.depth);
        }
    }
    for (int i = 0; i < nest.statement_count; i++) {
        nest.statements[i].write = random_reference(&random, nest.depth, &usual[i]);
        for (int k = 0; k < MODEL_READS; k++)
            nest.statements[i].reads[k] =
                random_reference(&random, nest.depth, &usual[random_below(&random, ARRAYS)]);
    }
    return nest;
}

static int value_of(const struct affine *affine, const int *counters)
{
    int value = affine->constant;
    for (int place = 0; place < MODEL_DEPTH; place++)
        value += affine->factors[place] * counters[place];
    return value;
}

static size_t element_of(const struct model_reference *reference, const int *counters)
{
    int row = reference->array * SIDE + value_of(&reference->row, counters) % SIDE;
    int element = row * SIDE + value_of(&reference->column, counters) % SIDE;
    return (size_t)element;
}

/* Walks the nest as written. Without a session it lists the points instead of tracing them. */
struct walk {
    const struct model_nest *nest;
    struct model_point point;
    struct model_points *points;
    sd3_session *session;
    bool gives_counters;
};

static void trace_body(const struct walk *walk)
{
    uint32_t site = 0;
    for (int i = 0; i < walk->nest->statement_count; i++) {
        const struct model_statement *statement = &walk->nest->statements[i];
        for (int k = 0; k < MODEL_READS; k++)
            sd3_access(walk->session, site++, SD3_READ,
                       4 * element_of(&statement->reads[k], walk->point.counters), 4);
        sd3_access(walk->session, site++, SD3_WRITE,
                   4 * element_of(&statement->write, walk->point.counters), 4);
    }
}

static void walk_loop(struct walk *walk, int place)
{
    if (place == walk->nest->depth) {
        if (walk->points)
            walk->points->items[walk->points->count++] = walk->point;
        else
            trace_body(walk);
        return;
    }
    const struct model_loop *loop = &walk->nest->loops[place];
    int *counters = walk->point.counters;
    int low = value_of(&loop->low, counters), high = value_of(&loop->high, counters);
    counters[place] = loop->step > 0 ? low : high;
    sd3_begin_loop(walk->session, (uint32_t)place);
    if (walk->gives_counters)
        sd3_index(walk->session, counters[place], loop->step);
    for (; low <= counters[place] && counters[place] <= high; counters[place] += loop->step) {
        sd3_iter(walk->session);
        walk_loop(walk, place + 1);
    }
    sd3_end_loop(walk->session);
}

void list_model_points(const struct model_nest *nest, struct model_points *points)
{
    points->count = 0;
    walk_loop(&(struct walk){nest, .points = points}, 0);
}

static uint32_t mix(uint32_t a, uint32_t b)
{
    return (a ^ a >> 15) * 2654435761U + b;
}

static uint32_t run_scalar(enum model_scalar scalar, uint32_t *s, uint32_t v)
{
    if (scalar == SCALAR_REDUCTION)
        *s += v;
    else if (scalar == SCALAR_LAST_MATCH)
        *s = v % 4 ? *s : v;
    else if (scalar == SCALAR_INDUCTION)
        return mix(v, *s += 3);
    else if (scalar == SCALAR_RECURRENCE)
        return *s = mix(*s, v);
    else if (scalar != SCALAR_NONE)
        return mix(v, *s = v + 1);
    return v;
}

static const char *const scalar_texts[SCALAR_KINDS] = {
    [SCALAR_NONE] = "",
    [SCALAR_TEMPORARY] = "s = v + 1; v = MIX(v, s);",
    [SCALAR_LIVE_TEMPORARY] = "s = v + 1; v = MIX(v, s);",
    [SCALAR_LAST_MATCH] = "if (v % 4 == 0) s = v;",
    [SCALAR_REDUCTION] = "s += v;",
    [SCALAR_INDUCTION] = "s += 3; v = MIX(v, s);",
    [SCALAR_RECURRENCE] = "s = MIX(s, v); v = s;"};

uint64_t run_model_points(const struct model_nest *nest, const struct model_points *points)
{
    uint32_t memory[ARRAYS * SIDE * SIDE], s = 0, log = 0, overwritten = 0;
    for (uint32_t i = 0; i < ARRAYS * SIDE * SIDE; i++)
        memory[i] = i;
    for (size_t n = 0; n < points->count; n++) {
        const int *counters = points->items[n].counters;
        uint32_t v =
            (uint32_t)((counters[0] * MODEL_SPAN + counters[1]) * MODEL_SPAN + counters[2]);
        for (int i = 0; i < nest->statement_count; i++) {
            for (int k = 0; k < MODEL_READS; k++)
                v = mix(v, memory[element_of(&nest->statements[i].reads[k], counters)]);
            uint32_t *target = &memory[element_of(&nest->statements[i].write, counters)];
            overwritten += mix(mix(*target, v), 0);
            *target = v;
        }
        if (nest->scalar == SCALAR_LAST_MATCH && v % 4 == 0)
            overwritten += mix(mix(s, v), 0);
        log += mix(run_scalar(nest->scalar, &s, v), 0);
    }
    uint32_t checksum = mix(log, nest->scalar == SCALAR_TEMPORARY ? 0 : s);
    for (uint32_t i = 0; i < ARRAYS * SIDE * SIDE; i++)
        checksum += memory[i] * (2 * i + 1);
    return (uint64_t)overwritten << 32 | checksum;
}

static int compare_keys(const void *first, const void *second)
{
    const struct model_point *a = first, *b = second;
    for (int i = 0; i < 2 * MODEL_DEPTH; i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

uint64_t run_by_keys(const struct model_nest *nest, struct model_points *points)
{
    qsort(points->items, points->count, sizeof *points->items, compare_keys);
    return run_model_points(nest, points);
}

/* The counter, so that it rises as the loop runs. */
static int progress(const struct model_nest *nest, const struct model_point *point, int place)
{
    return nest->loops[place].step < 0 ? MODEL_SPAN - point->counters[place]
                                       : point->counters[place];
}

uint64_t change_by_order(const struct model_nest *nest, const uint8_t *places)
{
    static struct model_points points;
    list_model_points(nest, &points);
    uint64_t expected = run_model_points(nest, &points);
    for (size_t n = 0; n < points.count; n++)
        for (int i = 0; i < nest->depth; i++)
            points.items[n].key[i] = progress(nest, &points.items[n], places[i]);
    return run_by_keys(nest, &points) ^ expected;
}

uint64_t change_by_tiling(const struct model_nest *nest, int first, int depth, int size)
{
    static struct model_points points;
    list_model_points(nest, &points);
    uint64_t expected = run_model_points(nest, &points);
    for (size_t n = 0; n < points.count; n++) {
        struct model_point *point = &points.items[n];
        for (int place = 0; place < nest->depth; place++) {
            point->key[MODEL_DEPTH + place] = progress(nest, point, place);
            if (place < first + depth)
                point->key[place] = progress(nest, point, place) /
                                    (place < first ? 1 : size * abs(nest->loops[place].step));
        }
    }
    return run_by_keys(nest, &points) ^ expected;
}

static void declare_loop(sd3_session *session, const struct model_nest *nest, uint32_t place)
{
    static const sd3_variable_info scalars[SCALAR_KINDS] = {
        [SCALAR_TEMPORARY] = {"s", .role = SD3_ROLE_TEMPORARY},
        [SCALAR_LIVE_TEMPORARY] = {"s", .role = SD3_ROLE_TEMPORARY,
                                   .flags = SD3_VARIABLE_LIVE_AFTER},
        [SCALAR_LAST_MATCH] = {"s", .role = SD3_ROLE_TEMPORARY,
                               .flags = SD3_VARIABLE_LIVE_AFTER | SD3_VARIABLE_CONDITIONAL},
        [SCALAR_REDUCTION] = {"s", .role = SD3_ROLE_REDUCTION, .op = SD3_OP_ADD},
        [SCALAR_INDUCTION] = {"s", "3", SD3_ROLE_INDUCTION},
        [SCALAR_RECURRENCE] = {"s", .role = SD3_ROLE_RECURRENCE}};
    const struct model_loop *loop = &nest->loops[place];
    sd3_loop_info info = {.form = SD3_FORM_C_FOR,
                          .parent = place,
                          .flags = SD3_LOOP_READ | SD3_LOOP_WHOLE_BODY | SD3_LOOP_UNCONDITIONAL,
                          .affine_levels = place};
    for (uint32_t outer = place;
         outer-- && !loop->low.factors[outer] && !loop->high.factors[outer];)
        info.fixed_levels++;
    sd3_name_loop(session, place, &info);
    sd3_declare_variable(session, place,
                         &(sd3_variable_info){counter_names[place], .role = SD3_ROLE_COUNTER});
    sd3_variable_info scalar = scalars[nest->scalar];
    if ((int)place + 1 < nest->depth)
        scalar.flags |= SD3_VARIABLE_CONDITIONAL;
    if (scalar.name)
        sd3_declare_variable(session, place, &scalar);
}

void trace_model_nest(sd3_session *session, const struct model_nest *nest, enum model_tracer tracer)
{
    REQUIRE(tracer == TRACER_COMPILER || nest->scalar == SCALAR_NONE);
    for (int place = 0; tracer == TRACER_COMPILER && place < nest->depth; place++)
        declare_loop(session, nest, (uint32_t)place);
    walk_loop(&(struct walk){nest, .session = session, .gives_counters = tracer != TRACER_BARE}, 0);
}

static void write_affine(FILE *source, const struct affine *affine)
{
    fprintf(source, "%d", affine->constant);
    for (int place = 0; place < MODEL_DEPTH; place++)
        if (affine->factors[place])
            fprintf(source, " %c %s", affine->factors[place] < 0 ? '-' : '+', counter_names[place]);
}

static void write_reference(FILE *source, const struct model_reference *reference)
{
    fprintf(source, "m[%d][(", reference->array);
    write_affine(source, &reference->row);
    fprintf(source, ") %% %d][(", SIDE);
    write_affine(source, &reference->column);
    fprintf(source, ") %% %d]", SIDE);
}

static void write_nest(FILE *source, const struct model_nest *nest, size_t number)
{
    REQUIRE(nest->depth <= MODEL_DEPTH);
    fprintf(source, "static void nest%zu(void)\n{\n  unsigned s = 0, log = 0;\n", number);
    for (int place = 0; place < nest->depth; place++) {
        const struct model_loop *loop = &nest->loops[place];
        const char *name = counter_names[place];
        fprintf(source, "  for (int %s = ", name);
        write_affine(source, loop->step > 0 ? &loop->low : &loop->high);
        fprintf(source, "; %s %s ", name, loop->step > 0 ? "<=" : ">=");
        write_affine(source, loop->step > 0 ? &loop->high : &loop->low);
        fprintf(source, "; %s %c= %d)\n", name, loop->step > 0 ? '+' : '-', abs(loop->step));
    }
    fprintf(source, "  {\n    unsigned v = (i * %d + j) * %d + %s;\n", MODEL_SPAN, MODEL_SPAN,
            nest->depth == MODEL_DEPTH ? "k" : "0");
    for (int i = 0; i < nest->statement_count; i++) {
        for (int k = 0; k < MODEL_READS; k++) {
            fputs("    v = MIX(v, ", source);
            write_reference(source, &nest->statements[i].reads[k]);
            fputs(");\n", source);
        }
        fputs("    ", source);
        write_reference(source, &nest->statements[i].write);
        fputs(" = v;\n", source);
    }
    fprintf(source, "    %s\n    log += MIX(v, 0);\n  }\n  finish(MIX(log, %s));\n}\n",
            scalar_texts[nest->scalar], nest->scalar == SCALAR_TEMPORARY ? "0" : "s");
}

void write_model_program(FILE *source, const struct model_nest *nests, size_t count)
{
    fprintf(source,
            "#include <stdio.h>\n"
            "#define MIX(a, b) (((a) ^ (a) >> 15) * 2654435761U + (b))\n"
            "static unsigned m[%d][%d][%d];\n"
            "static unsigned restart(void)\n{\n"
            "  unsigned sum = 0, *all = (unsigned *)m;\n"
            "  for (unsigned i = 0; i < sizeof m / 4; i++) {\n"
            "    sum += all[i] * (2 * i + 1);\n    all[i] = i;\n  }\n  return sum;\n}\n"
            "static void finish(unsigned sum) { printf(\"%%u\\n\", sum + restart()); }\n",
            ARRAYS, SIDE, SIDE);
    for (size_t i = 0; i < count; i++)
        write_nest(source, &nests[i], i);
    fputs("int main(void)\n{\n  restart();\n", source);
    for (size_t i = 0; i < count; i++)
        fprintf(source, "  nest%zu();\n", i);
    fputs("}\n", source);
}
