/*
 * No syntax tree is built. A statement is a seed, its `shape`, from which it draws the same form
 * each time it runs; what varies from run to run comes from the loop indices and from `noise`.
 *
 * Accesses are made at offsets into a few arrays. Once it is known how far they reach, each array
 * is moved to somewhere awkward.
 */
#include "support/scenario.h"

#include "base/compiler.h"
#include "support/random.h"

enum {
    MOST_ARRAYS = 3,
    MOST_DEPTH = 48,
    NO_ARRAY = MOST_ARRAYS,
    LEAST_STRIDED_TRIPS = 16,
    FIRST_VARIABLE_SITE = 200, /* Above those that make accesses, or far below. */
    VARIABLE_SITES = 5,
    FIRST_CALL_SITE = FIRST_VARIABLE_SITE + VARIABLE_SITES,
    CALL_SITES = 6,
    LEAST_EVENTS = 1000,
    /* No new iteration starts after this much; it bounds the oracle's time. */
    EVENT_BUDGET = 20000,
    BYTE_BUDGET = 100000,
    LONG_BUDGETS = 40 /* How many of them a long scenario has. */
};

struct array {
    int64_t element; /* Bytes. */
    int64_t scale;   /* Multiplies offsets but not sizes, to reach across the address space. */
    int64_t lowest, end;
};

struct generator {
    enum scenario_style style;
    struct random noise;
    event_list events;
    ARRAY_OF(uint8_t) array_of_event;
    uint64_t bytes;
    int64_t shift; /* Added to every offset. */

    struct array arrays[MOST_ARRAYS];
    int64_t array_count;
    int64_t rows, columns; /* Of every array; loops often run exactly this far. */
    int64_t site_count, loop_count;
    uint32_t first_site, first_loop;
    bool regular; /* Only innermost loops make accesses, and those are affine. */
    bool ragged;  /* Widths, steps and offsets need not be whole elements. */
    bool forgets; /* There are frees and allocations. */
    bool hazards;

    int depth, depth_limit;
    int64_t index[MOST_DEPTH + 1]; /* By depth. */
    int64_t trips[MOST_DEPTH + 1];
};

static bool has_budget(const struct generator *g)
{
    uint64_t budgets = g->style == STYLE_LONG ? LONG_BUDGETS : 1;
    return g->events.count < budgets * EVENT_BUDGET && g->bytes < budgets * BYTE_BUDGET;
}

static void emit(struct generator *g, sd3_event_kind kind, uint32_t id, uint64_t size)
{
    add_event(&g->events, kind, id, 0, size);
    REQUIRE(ARRAY_PUSH(g->array_of_event, NO_ARRAY));
}

static void emit_range(struct generator *g, sd3_event_kind kind, uint32_t site, int64_t which,
                       int64_t offset, int64_t size)
{
    struct array *array = &g->arrays[which];
    offset = (offset + g->shift) * array->scale;
    if (offset < array->lowest)
        array->lowest = offset;
    /* An empty range at the very top still needs an address. */
    if (offset + size + !size > array->end)
        array->end = offset + size + !size;
    add_event(&g->events, kind, site, (uint64_t)offset, (uint64_t)size);
    REQUIRE(ARRAY_PUSH(g->array_of_event, (uint8_t)which));
}

static uint32_t pick_site(const struct generator *g, struct random *shape)
{
    return g->first_site + (uint32_t)random_between(shape, 0, g->site_count - 1);
}

static uint32_t pick_loop(const struct generator *g, struct random *shape)
{
    return g->first_loop + (uint32_t)random_between(shape, 0, g->loop_count - 1);
}

/* The index of the loop `levels` out from the innermost, or 0 if there is none. */
static int64_t index_out(const struct generator *g, int levels)
{
    return g->depth > levels ? g->index[g->depth - levels] : 0;
}

static int64_t affine_element(const struct generator *g, struct random *shape)
{
    int64_t i = index_out(g, 0), j = index_out(g, 1), k = index_out(g, 2), row = g->columns;
    int64_t last = g->trips[g->depth] - 1;
    int64_t element =
        RANDOM_PICK(shape, i, i, i, j * row + i, j * row + i, j * row + i, i * row + j, i * row + j,
                    k * row + i, i * row + k, k * row + j, last - i, j * row + last - i,
                    (last - i) * row + j, i * (row + 1), i + j, i - j, 2 * i, 2 * i + j, 3 * i,
                    5 * i, 7 * i + 3 * j, -2 * i, -3 * i + 2 * last, j, 0);
    return element + RANDOM_PICK(shape, 0, 0, 0, 0, 0, 1, -1, 1, -1, 2, 17, row, -row);
}

static int64_t ragged_offset(const struct generator *g, struct random *shape)
{
    int64_t small = random_between(shape, -20, 20);
    int64_t step = RANDOM_PICK(shape, small, small, small, small, small, 24, 63, 64, 65, -64, 100,
                               256, 1000, 4096, -4099);
    int64_t outer_step = RANDOM_PICK(shape, 0, 0, 1, -3, 8, 64, step, step * g->trips[g->depth]);
    return step * index_out(g, 0) + outer_step * index_out(g, 1) + random_between(shape, 0, 200);
}

static int64_t pick_width(const struct generator *g, struct random *shape, int64_t element)
{
    if (random_one_in(shape, g->ragged ? 25 : 60)) {
        int64_t any = random_between(shape, 65, g->depth > 1 ? 400 : 5000);
        return RANDOM_PICK(shape, element * g->columns, element * g->columns, 255, 256, 1024, any);
    }
    if (!g->ragged || random_one_in(shape, 2))
        return element;
    return RANDOM_PICK(shape, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 9, 12, 16, 16, 24, 33, 64, 0);
}

/* Moves an access off its pattern: always, in a cycle, or rarely. */
static int64_t irregular_offset(struct generator *g, struct random *shape, int64_t offset,
                                int64_t element)
{
    bool crowded = g->style == STYLE_POINTS || g->style == STYLE_DEEP;
    int64_t reach = RANDOM_PICK(shape, 4, 40, g->columns, g->rows * g->columns);
    int64_t anywhere = random_between(&g->noise, 0, reach - 1) * element;
    switch (random_below(shape, crowded ? 5 : 16)) {
    case 0:
    case 1:
        return anywhere;
    case 2:
        return index_out(g, 0) % reach * element;
    case 3:
        return random_one_in(&g->noise, 40) ? anywhere : offset;
    default:
        return crowded ? offset % 200 : offset;
    }
}

static void run_access(struct generator *g, struct random shape)
{
    int64_t which = random_between(&shape, 0, g->array_count - 1);
    int64_t element = g->arrays[which].element;
    int64_t width = pick_width(g, &shape, element);
    int64_t offset = affine_element(g, &shape) * element;
    if (g->ragged && random_one_in(&shape, 2))
        offset = random_one_in(&shape, 2) ? ragged_offset(g, &shape)
                                          : offset + random_between(&shape, 0, element);
    sd3_event_kind kind = random_below(&shape, 5) < 2 ? SD3_WRITE : SD3_READ;
    uint32_t site = pick_site(g, &shape);

    if (!g->regular) {
        offset = irregular_offset(g, &shape, offset, element);
        int64_t skipped_one_in = RANDOM_PICK(&shape, 2, 50, 200);
        if (random_one_in(&shape, 8) && random_one_in(&g->noise, (uint64_t)skipped_one_in))
            return;
        if (random_one_in(&shape, 30) && random_one_in(&g->noise, 30))
            width = random_between(&g->noise, 1, 12);
    }

    emit_range(g, kind, site, which, offset, width);
    g->bytes += (uint64_t)width;
    if (kind == SD3_READ && random_one_in(&shape, 4)) {
        uint32_t writer = random_one_in(&shape, 3) ? site : pick_site(g, &shape);
        emit_range(g, SD3_WRITE, writer, which, offset, width);
        g->bytes += (uint64_t)width;
    }
}

static void run_many_readers(struct generator *g, struct random shape)
{
    int64_t count = random_between(&shape, 1, g->site_count);
    int64_t offset = random_between(&shape, 0, 8) + RANDOM_PICK(&shape, 0, 8) * index_out(g, 0);
    int64_t width = RANDOM_PICK(&shape, 1, 4, 8);
    for (int64_t site = 0; site < count; site++)
        emit_range(g, SD3_READ, g->first_site + (uint32_t)site, 0, offset, width);
    g->bytes += (uint64_t)(count * width);
}

static void run_forget(struct generator *g, struct random shape)
{
    sd3_event_kind kind = random_one_in(&shape, 3) ? SD3_ALLOC : SD3_FREE;
    uint32_t site = kind == SD3_ALLOC ? pick_site(g, &shape) : 0;
    int64_t which = random_between(&shape, 0, g->array_count - 1);
    int64_t element = g->arrays[which].element, row = element * g->columns;
    if (!random_one_in(&g->noise, (uint64_t)RANDOM_PICK(&shape, 1, 1, 3, 30)))
        return;
    if (random_one_in(&shape, 12) && g->style != STYLE_LONG) {
        emit(g, kind, site, UINT64_MAX);
        g->events.items[g->events.count - 1].address = random_below(&shape, 2);
        return;
    }
    int64_t i = index_out(g, 0), any = random_between(&g->noise, 0, 2 * row);
    int64_t offset = RANDOM_PICK(&shape, 0, 0, i * element, i * row, (i - 1) * row, any);
    int64_t size = RANDOM_PICK(&shape, element, row, row, row * g->rows, 1, 64, 100, any, 0);
    emit_range(g, kind, site, which, offset, size);
}

static void run_hazard(struct generator *g, struct random shape)
{
    int64_t kind = random_between(&shape, g->depth ? SD3_HAZARD_EARLY_EXIT : SD3_HAZARD_ORDERED_IO,
                                  SD3_HAZARD_UNTRACED + 2);
    if (random_one_in(&g->noise, 4))
        emit(g, SD3_HAZARD, pick_site(g, &shape), min_u64((uint64_t)kind, SD3_HAZARD_UNTRACED));
}

static void run_loop(struct generator *g, struct random shape);

static void run_statement(struct generator *g, struct random shape, bool innermost)
{
    uint64_t choice = random_below(&shape, innermost ? 80 : 20);
    if (innermost && g->regular)
        choice = UINT64_MAX;

    if (choice < 2 && g->forgets)
        run_forget(g, shape);
    else if (choice == 2 && g->hazards)
        run_hazard(g, shape);
    else if (choice == 3 || choice == 4)
        emit(g, SD3_WORK, 0, random_below(&g->noise, 100));
    else if (choice == 5 && !g->regular)
        run_many_readers(g, shape);
    else if (!innermost && (g->regular || choice < 11))
        run_loop(g, shape);
    else
        run_access(g, shape);
}

static void run_body(struct generator *g, struct random shape, bool innermost)
{
    int64_t count = random_between(&shape, 1, innermost ? 5 : 4);
    int64_t inner_loop = innermost ? -1 : random_between(&shape, 0, count - 1);
    for (int64_t i = 0; i < count; i++)
        if (i == inner_loop)
            run_loop(g, random_fork(&shape));
        else
            run_statement(g, random_fork(&shape), innermost);
}

static int64_t pick_inner_trips(struct generator *g, struct random *shape)
{
    int64_t outer = index_out(g, 0), any = random_between(shape, LEAST_STRIDED_TRIPS, 70);
    int64_t all = g->depth ? 2 * g->columns : g->rows * g->columns;
    int64_t varying = random_between(&g->noise, 0, 40);
    if (g->style == STYLE_LONG)
        return random_one_in(&g->noise, 1000) ? 2500 : RANDOM_PICK(shape, 16, 16, 17, 20);
    if (g->style == STYLE_POINTS || (!g->regular && random_one_in(shape, 3)))
        return RANDOM_PICK(shape, 0, 1, 2, 3, 4, 8, 15, outer, varying, varying / 8);
    return RANDOM_PICK(shape, g->columns, g->columns, g->columns, g->columns - 1, g->rows, g->rows,
                       all < 400 ? all : 400, any, any, 16, 17, LEAST_STRIDED_TRIPS + outer,
                       g->columns > outer ? g->columns - outer : 0);
}

static int64_t pick_outer_trips(struct generator *g, struct random *shape)
{
    if (g->style == STYLE_DEEP)
        return RANDOM_PICK(&g->noise, 1, 1, 1, 1, 2, 2);
    if (g->depth + 2 < g->depth_limit)
        return RANDOM_PICK(shape, 1, 2, 2, 3, 4);
    return RANDOM_PICK(shape, 0, 1, 2, 2, 3, 3, 5, 8, g->rows, g->rows, g->columns);
}

/* A deep nest has one long spine, with shallow loops beside it. */
static bool pick_innermost(const struct generator *g, struct random *shape)
{
    return g->depth + 1 >= g->depth_limit || (g->style != STYLE_DEEP && random_one_in(shape, 3));
}

static void run_deep_body(struct generator *g, struct random shape, bool descends)
{
    int limit = g->depth_limit;
    struct random spine = random_fork(&shape);
    for (int side = 0; side < 2; side++) {
        g->depth_limit = g->depth + 1;
        run_statement(g, random_fork(&shape), false);
        g->depth_limit = limit;
        if (side == 0 && descends)
            run_loop(g, spine);
    }
}

static void run_loop(struct generator *g, struct random shape)
{
    bool innermost = pick_innermost(g, &shape);
    int64_t trips = innermost ? pick_inner_trips(g, &shape) : pick_outer_trips(g, &shape);
    bool iter_at_bottom = random_one_in(&shape, 5);
    bool tests_first = !g->regular && random_one_in(&shape, 6);
    emit(g, SD3_BEGIN, pick_loop(g, &shape), 0);
    struct random test = random_fork(&shape);

    int depth = ++g->depth;
    g->trips[depth] = trips;
    for (g->index[depth] = 0; g->index[depth] < trips && has_budget(g); g->index[depth]++) {
        if (tests_first)
            run_access(g, test);
        if (!iter_at_bottom)
            emit(g, SD3_ITER, 0, 0);
        if (g->style == STYLE_DEEP && !innermost)
            run_deep_body(g, shape, g->index[depth] == 0 || random_one_in(&g->noise, 6));
        else
            run_body(g, shape, innermost);
        if (iter_at_bottom)
            emit(g, SD3_ITER, 0, 0);
    }
    if (tests_first)
        run_access(g, test);
    g->depth--;

    if (random_one_in(&shape, 2))
        emit(g, SD3_WORK, 0, (uint64_t)trips * 5);
    emit(g, SD3_END_LOOP, 0, 0);
}

/* Time passes: very many iterations of uneven length, a few of which do something. */
static void run_idle_loop(struct generator *g, struct random shape)
{
    emit(g, SD3_BEGIN, g->first_loop, 0);
    for (int64_t left = random_between(&g->noise, 30000, 80000); left; left--) {
        emit(g, SD3_ITER, 0, 0);
        if (random_one_in(&g->noise, 2000))
            run_loop(g, shape);
        if (!random_one_in(&g->noise, 8))
            continue;
        emit(g, SD3_BEGIN, g->first_loop, 0);
        emit(g, SD3_ITER, 0, 0);
        run_access(g, shape);
        emit(g, SD3_END_LOOP, 0, 0);
    }
    emit(g, SD3_END_LOOP, 0, 0);
}

/* A few short loops run over and over, at shifting places, in a nest that opens and closes. */
static void run_episodes(struct generator *g, struct random *random)
{
    uint64_t first_shape = random_next(random), shapes = (uint64_t)random_between(random, 2, 8);
    int64_t places = RANDOM_PICK(random, 10, 1000, 4000), spacing = RANDOM_PICK(random, 64, 1024);
    uint64_t irregular_one_in = (uint64_t)RANDOM_PICK(random, 3, 30, 1000);
    int64_t open = 0;
    while (has_budget(g)) {
        if (random_one_in(random, 100)) {
            bool opens = random_between(random, 0, 3) >= open;
            emit(g, opens ? SD3_BEGIN : SD3_END_LOOP, opens ? pick_loop(g, random) : 0, 0);
            open += opens ? 1 : -1;
        }
        if (open && random_below(random, 4))
            emit(g, SD3_ITER, 0, 0);
        g->shift = random_between(random, 0, places) * spacing;
        g->regular = !random_one_in(random, irregular_one_in);
        struct random shape = {first_shape + random_below(random, shapes)};
        if (random_one_in(random, 3000))
            run_idle_loop(g, shape);
        else
            run_loop(g, shape);
    }
    while (open--)
        emit(g, SD3_END_LOOP, 0, 0);
}

static void pick_arrays(struct generator *g, struct random *random)
{
    g->array_count = RANDOM_PICK(random, 1, 1, 2, 2, MOST_ARRAYS);
    g->rows = random_between(random, LEAST_STRIDED_TRIPS, 24);
    g->columns = RANDOM_PICK(random, g->rows, g->rows, 16, 20, 32, 33, 50, 64, 100, 200);
    for (size_t i = 0; i < MOST_ARRAYS; i++) {
        g->arrays[i].element = RANDOM_PICK(random, 1, 1, 2, 4, 4, 4, 8, 8, 8, 12, 16);
        g->arrays[i].scale = 1;
        if (random_one_in(random, 8))
            g->arrays[i].scale =
                RANDOM_PICK(random, 3, 64, 4096, 65537, INT64_C(1) << 20, (INT64_C(1) << 38) + 1);
    }
}

static struct generator pick_generator(enum scenario_style style, struct random *random)
{
    struct generator g = {.style = style, .noise = random_fork(random)};
    pick_arrays(&g, random);
    g.site_count = RANDOM_PICK(random, 1, 3, 6, 12, 12, 30, 30, style == STYLE_POINTS ? 150 : 60);
    g.loop_count = RANDOM_PICK(random, 1, 3, 20, 20);
    if (random_one_in(random, 200)) {
        g.first_site = SD3_MAX_SITES - (uint32_t)g.site_count;
        g.first_loop = SD3_MAX_LOOPS - (uint32_t)g.loop_count;
    }
    g.regular = style == STYLE_SWEEPS || style == STYLE_STRIDES;
    g.ragged = style == STYLE_STRIDES || (style != STYLE_SWEEPS && random_one_in(random, 2));
    g.forgets = random_one_in(random, 2);
    g.hazards = random_one_in(random, 4);
    g.depth_limit = (int)(style == STYLE_DEEP ? random_between(random, 5, MOST_DEPTH)
                                              : RANDOM_PICK(random, 1, 2, 2, 2, 3, 3, 4));
    if (style == STYLE_LONG)
        g.depth_limit = 1;
    return g;
}

/* At the very bottom, at the very top, or across a multiple of a large power of two. Workers' pages
   meet there, and at seven times one so do the shards of a run. */
static uint64_t pick_origin(const struct array *array, struct random *random)
{
    uint64_t span = (uint64_t)(array->end - array->lowest);
    uint64_t boundary = UINT64_C(7) << RANDOM_PICK(random, 24, 32, 47, 63);
    uint64_t below = random_below(random, min_u64(span, (uint64_t)array->scale * 2048) + 1);
    if (random_below(random, 4))
        below -= below % 64;
    switch (random_below(random, 6)) {
    case 0:
        return -(uint64_t)array->lowest;
    case 1:
        return -(uint64_t)array->end;
    default:
        return max_u64(boundary, below - (uint64_t)array->lowest) - below;
    }
}

static void place_arrays(struct generator *g, struct random *random)
{
    uint64_t origins[MOST_ARRAYS + 1] = {0};
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        origins[i] = pick_origin(&g->arrays[i], random);
    for (size_t i = 0; i < g->events.count; i++)
        g->events.items[i].address += origins[g->array_of_event.items[i]];
}

event_list scenario_generate(enum scenario_style style, uint64_t seed)
{
    struct random random = {seed ^ (uint64_t)style << 56};
    struct generator g = pick_generator(style, &random);
    if (style == STYLE_LONG)
        run_episodes(&g, &random);
    for (int64_t left = random_between(&random, 1, 8);
         (left > 0 || g.events.count < LEAST_EVENTS) && has_budget(&g); left--)
        run_statement(&g, random_fork(&random), false);
    if (random_one_in(&random, 50))
        emit(&g, SD3_CUT_SHORT, 0, 0);
    place_arrays(&g, &random);
    free(g.array_of_event.items);
    return g.events;
}

/* It starts near some access, but seldom at its edge. */
static sd3_event variable_near(const sd3_event *access, struct random *random)
{
    uint64_t before = (uint64_t)RANDOM_PICK(random, 0, 0, 1, 3, 8, 40, 300, 2048);
    uint64_t size = (uint64_t)RANDOM_PICK(random, 1, 4, 8, 13, 64, 200, 1024, 5000);
    uint64_t address = access->address - min_u64(before, access->address);
    address += min_u64(random_below(random, 3), ~address);
    return (sd3_event){SD3_ALLOC,
                       FIRST_VARIABLE_SITE + (uint32_t)random_below(random, VARIABLE_SITES),
                       address, min_u64(size - 1, ~address) + 1};
}

/* Births come just before a loop or just after one, which leaves strided loops whole. */
void scenario_add_variables(event_list *events, uint64_t seed)
{
    struct random random = {~seed};
    uint64_t one_in = (uint64_t)RANDOM_PICK(&random, 2, 10, 100, 1000);
    event_list all = {0};
    for (size_t i = 0; i < events->count; i++) {
        bool is_edge =
            events->items[i].kind == SD3_BEGIN || (i && events->items[i - 1].kind == SD3_END_LOOP);
        int64_t births = i == 0 ? 12 : is_edge && random_one_in(&random, one_in);
        for (; births > 0; births--) {
            size_t reach = min_u64(events->count - i, random_one_in(&random, 2) ? 100 : SIZE_MAX);
            const sd3_event *access = &events->items[i + random_below(&random, reach)];
            if (access->kind <= SD3_WRITE)
                REQUIRE(ARRAY_PUSH(all, variable_near(access, &random)));
        }
        REQUIRE(ARRAY_PUSH(all, events->items[i]));
    }
    free(events->items);
    *events = all;
}

void scenario_add_annotations(event_list *events, uint64_t seed)
{
    struct random noise = {seed};
    event_list all = {0};
    for (const sd3_event *event = events->items; event < events->items + events->count; event++) {
        struct random shape = {seed << 32 ^ (uint64_t)event->id << 8 ^ event->kind};
        uint32_t site = FIRST_CALL_SITE + (uint32_t)random_below(&shape, CALL_SITES);
        uint64_t choice = random_below(&shape, event->kind == SD3_BEGIN ? 4 : 16);
        if (choice < 3)
            add_event(&all, SD3_CALL, site, 0, 0);
        REQUIRE(ARRAY_PUSH(all, *event));
        if (event->kind == SD3_BEGIN && !random_one_in(&shape, 4))
            add_event(&all, SD3_INDEX, 0, (uint64_t)random_between(&noise, -2, 2),
                      (uint64_t)RANDOM_PICK(&shape, 1, 1, 1, -1, 2, -3));
        if (event->kind == SD3_END_LOOP)
            site = FIRST_CALL_SITE + (uint32_t)random_below(&noise, CALL_SITES);
        if (event->kind == SD3_END_LOOP || (event->kind != SD3_BEGIN && choice > 0 && choice < 5))
            add_event(&all, SD3_RETURN, site, 0, random_one_in(&noise, 100));
    }
    free(events->items);
    *events = all;
}

void scenario_name_variables(sd3_session *session)
{
    const uint32_t watched = SD3_SITE_VARIABLE | SD3_SITE_WATCHED;
    const uint32_t flags[VARIABLE_SITES] = {watched, watched, watched | SD3_SITE_STATIC,
                                            SD3_SITE_VARIABLE, 0};
    for (uint32_t i = 0; i < VARIABLE_SITES; i++)
        sd3_name_site(session, FIRST_VARIABLE_SITE + i, &(sd3_site_info){.flags = flags[i]});
}
