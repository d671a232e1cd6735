#include "engine/affine/gatherer.h"

#include "resources/account.h"

#include <string.h>

enum {
    LONGEST_PAUSE_ORDER = 12,
    /* Gathering has paid if the nest has this many accesses for each that was handled singly. */
    LEAST_GAIN = 8,
    LEAST_GAIN_IN_RUNS = 16 /* Or this many for each of its events, if it stays in the runs. */
};

/* No access matches either. */
static const struct prediction no_access = {.site_and_kind = UINT32_MAX, .size = 1};
static const struct prediction end_of_body = {.site_and_kind = UINT32_MAX};

void sd3i_gatherer_destroy(struct gatherer *gatherer)
{
    sd3i_free(gatherer->events.items);
    sd3i_free(gatherer->predictions.items);
    sd3i_affine_destroy(&gatherer->affine);
}

static bool is_comparing(const struct gathering *loop)
{
    return loop->boundaries > 1;
}

static bool is_in_second_iteration(const struct gathering *loop)
{
    return loop->middle && loop->next > loop->middle;
}

/* The first event of the current iteration. */
static uint32_t start_of_iteration(const struct gathering *loop)
{
    return is_in_second_iteration(loop) ? loop->middle + 1 : loop->body;
}

static uint64_t iterations_begun(const struct gathering *loop)
{
    return loop->middle ? 2 * loop->boundaries - !is_in_second_iteration(loop) : loop->boundaries;
}

/* Takes back the innermost loop's progress from the quick paths. */
static struct gathering *catch_up(struct gatherer *gatherer)
{
    struct gathering *loop = &gatherer->open[gatherer->depth - 1];
    loop->next = (uint32_t)(gatherer->detector->expected - gatherer->predictions.items);
    loop->boundaries = gatherer->detector->iterations;
    return loop;
}

static void hand_over(struct gatherer *gatherer)
{
    const struct gathering *loop = &gatherer->open[gatherer->depth - 1];
    struct detector *detector = gatherer->detector;
    gatherer->predictions.items[loop->end] = end_of_body;
    detector->expected = &gatherer->predictions.items[loop->next];
    detector->first = &gatherer->predictions.items[loop->body];
    detector->iterations = loop->boundaries;
    detector->quick_iterations = is_comparing(loop) ? UINT64_MAX : 0;
}

/* Whether there may be this many events. Predictions may move. */
static bool make_room(struct gatherer *gatherer, size_t count)
{
    if (count > SD3_MAX_NEST_EVENTS)
        return false;
    if (ARRAY_RESERVE(gatherer->events, count) && ARRAY_RESERVE(gatherer->predictions, count))
        return true;
    runs_out_of_memory(&gatherer->affine.router->runs);
    return false;
}

static void append(struct gatherer *gatherer, struct gathering *loop, sd3_nest_event event)
{
    gatherer->events.items[loop->end] = event;
    loop->next = ++loop->end;
}

static void note_failure(struct gatherer *gatherer, const sd3_nest_event *begin)
{
    struct habit *habit = &gatherer->detector->habits.items[begin->id];
    if (habit->gathering_failures < LONGEST_PAUSE_ORDER)
        habit->gathering_failures++;
    habit->pause = (uint16_t)((1u << habit->gathering_failures) - 1);
}

/* Events that are whole accesses and invocations, in the trip that the position's
   last level has. */
static void analyze_part(struct gatherer *gatherer, const sd3_nest_event *event,
                         const sd3_nest_event *end, const struct position *position)
{
    struct affine *affine = &gatherer->affine;
    while (event < end && !router_status(affine->router)) {
        const sd3_nest_event *first = event++;
        if (first->kind != SD3_BEGIN) {
            sd3i_analyze_nest_event(affine, first, position);
            continue;
        }
        event = end_of_loop(first) + 1;
        sd3i_analyze_nest(affine, first, (size_t)(event - first), position);
    }
}

static void release(struct gatherer *gatherer)
{
    struct router *router = gatherer->affine.router;
    sd3_nest_event *events = gatherer->events.items;
    for (unsigned level = 0; level < gatherer->depth && !router_status(router); level++) {
        const struct gathering *loop = &gatherer->open[level];
        struct position position = {.level = level};
        note_failure(gatherer, &events[loop->begin]);
        events[loop->begin].address = iterations_begun(loop) - (loop->boundaries > 0);
        sd3i_analyze_open_nest(&gatherer->affine, &events[loop->begin], loop->end - loop->begin,
                               &position);
        if (loop->boundaries == 0 || router_status(router))
            continue;
        router_iterate(router, 1);
        position.trips[position.level++] = loop->boundaries - 1;
        analyze_part(gatherer, &events[start_of_iteration(loop)], &events[loop->next], &position);
    }
    gatherer->depth = 0;
    gatherer->detector->expected = NULL;
    if (!router_status(router))
        detector_resume(gatherer->detector, router);
}

void sd3i_gatherer_release(struct gatherer *gatherer)
{
    if (gatherer->depth == 0)
        return;
    catch_up(gatherer);
    release(gatherer);
}

/* Whether the loop's current trip may go on with an invocation that starts so. */
static bool is_due(const struct gatherer *gatherer, const struct gathering *loop, uint32_t id)
{
    const sd3_nest_event *due = &gatherer->events.items[loop->next];
    return !is_comparing(loop) ||
           (loop->next < loop->end && due->kind == SD3_BEGIN && due->id == id);
}

void sd3i_gatherer_begin(struct gatherer *gatherer, uint32_t loop)
{
    struct router *router = gatherer->affine.router;
    uint32_t begin = 0;
    if (gatherer->depth == 0)
        sd3i_detector_interrupt(gatherer->detector, router);
    if (!ARRAY_RESERVE(gatherer->detector->habits, (size_t)loop + 1)) {
        runs_out_of_memory(&router->runs);
        return;
    }
    if (gatherer->depth > 0) {
        const struct gathering *outer = catch_up(gatherer);
        begin = outer->end + is_comparing(outer);
        if (gatherer->depth == NEST_LEVELS || !is_due(gatherer, outer, loop) ||
            !make_room(gatherer, begin + 3)) {
            release(gatherer);
            if (!router_status(router) && detector_pauses(gatherer->detector, loop)) {
                detector_begin(gatherer->detector, router, loop);
                return;
            }
        }
    }
    if (gatherer->depth == 0) {
        gatherer->slow_accesses = begin = 0;
        if (router_status(router) || !make_room(gatherer, 3))
            return;
    }
    struct gathering *inner = &gatherer->open[gatherer->depth++];
    *inner = (struct gathering){.begin = begin, .body = begin, .end = begin};
    append(gatherer, inner, (sd3_nest_event){.kind = SD3_BEGIN, .id = loop});
    hand_over(gatherer);
}

/* Compares an address or a trip count with what is due. In the second trip, any will do. */
static bool follows(sd3_nest_event *due, uint64_t value, unsigned level, uint64_t trip)
{
    if (trip == 1)
        due->steps[level] = (int64_t)(value - due->address);
    return value == due->address + trip * (uint64_t)due->steps[level];
}

static bool take_access(struct gatherer *gatherer, struct gathering *loop, const sd3_event *access)
{
    if (!is_comparing(loop)) {
        if (!make_room(gatherer, loop->end + 3))
            return false;
        append(gatherer, loop,
               (sd3_nest_event){access->kind, access->id, access->address, access->size, {0}});
        return true;
    }
    sd3_nest_event *due = &gatherer->events.items[loop->next];
    if (loop->next == loop->end || due->kind != access->kind || due->id != access->id ||
        due->size != access->size ||
        !follows(due, access->address, gatherer->depth - 1, loop->boundaries - 1))
        return false;
    struct prediction *prediction = &gatherer->predictions.items[loop->next++];
    prediction->step = (uint64_t)due->steps[gatherer->depth - 1];
    prediction->address = access->address + prediction->step;
    return true;
}

static struct habit *habit_of(const struct gatherer *gatherer, const struct gathering *loop)
{
    return &gatherer->detector->habits.items[gatherer->events.items[loop->begin].id];
}

/* Goes on gathering if an event was taken, and otherwise gives up. */
static bool conclude(struct gatherer *gatherer, bool is_taken)
{
    if (is_taken) {
        hand_over(gatherer);
        return true;
    }
    const struct gathering *loop = &gatherer->open[gatherer->depth - 1];
    struct habit *habit = habit_of(gatherer, loop);
    habit->alternates = !habit->alternates && is_comparing(loop) && loop->boundaries <= 3;
    release(gatherer);
    return false;
}

bool sd3i_gatherer_access(struct gatherer *gatherer, const sd3_event *access)
{
    gatherer->slow_accesses++;
    return conclude(gatherer, take_access(gatherer, catch_up(gatherer), access));
}

/* Before the second trip, every access is expected where it was. */
static void predict_body(struct gatherer *gatherer, const struct gathering *loop)
{
    for (uint32_t i = loop->body; i < loop->end; i++) {
        const sd3_nest_event *event = &gatherer->events.items[i];
        gatherer->predictions.items[i] =
            event->kind > SD3_WRITE || event->size >= WIDE_BYTES
                ? no_access
                : (struct prediction){event->address, 0, site_and_kind(event->id, event->kind),
                                      (uint32_t)event->size, NULL};
    }
}

static void start_body(struct gatherer *gatherer, struct gathering *loop)
{
    append(gatherer, loop, (sd3_nest_event){.kind = SD3_ITER});
    loop->body = loop->end;
}

bool sd3i_gatherer_iter(struct gatherer *gatherer)
{
    struct gathering *loop = catch_up(gatherer);
    if (loop->boundaries == 1 && !loop->middle && habit_of(gatherer, loop)->alternates) {
        if (!make_room(gatherer, loop->end + 3))
            return conclude(gatherer, false);
        gatherer->events.items[loop->begin].size = 1;
        loop->middle = loop->end;
        append(gatherer, loop, (sd3_nest_event){.kind = SD3_ITER});
        return conclude(gatherer, true);
    }
    if (loop->next == loop->middle) {
        loop->next++;
        return conclude(gatherer, true);
    }
    if (loop->next != loop->end)
        return conclude(gatherer, false);
    if (loop->boundaries == 0)
        start_body(gatherer, loop);
    else if (loop->boundaries == 1)
        predict_body(gatherer, loop);
    loop->next = loop->body;
    loop->boundaries++;
    return conclude(gatherer, true);
}

/* The innermost loop takes a whole invocation. Its steps lack the first `shift` levels. */
static bool take_nest(struct gatherer *gatherer, const sd3_nest_event *events, size_t count,
                      unsigned shift)
{
    struct gathering *loop = &gatherer->open[gatherer->depth - 1];
    unsigned inner = gatherer->depth;
    if (!is_comparing(loop)) {
        for (size_t i = 0; shift > 0 && i < count; i++) {
            const sd3_nest_event *event = &events[i];
            sd3_nest_event *copy = &gatherer->events.items[loop->end + i];
            *copy = (sd3_nest_event){event->kind, event->id, event->address, event->size, {0}};
            memcpy(copy->steps + inner, event->steps, (NEST_LEVELS - inner) * sizeof *copy->steps);
        }
        loop->next = loop->end += (uint32_t)count;
        return true;
    }
    if (count > loop->end - loop->next)
        return false;
    sd3_nest_event *due = &gatherer->events.items[loop->next];
    for (const sd3_nest_event *event = events; event < events + count; event++, due++) {
        bool differs = due->kind != event->kind || due->id != event->id || due->size != event->size;
        for (unsigned level = inner; level < NEST_LEVELS; level++)
            differs |= due->steps[level] != event->steps[level - shift];
        if (differs || !follows(due, event->address, inner - 1, loop->boundaries - 1))
            return false;
    }
    loop->next += (uint32_t)count;
    return true;
}

/* Whether most of a nest's accesses start in lines that the point table does not hold. */
static bool keeps_to_runs(const struct router *router, const sd3_nest_event *events, size_t count)
{
    ptrdiff_t majority = 0;
    for (const sd3_nest_event *event = events; event < events + count; event++)
        if (event->kind <= SD3_WRITE)
            majority += points_hold(&router->points, event->address) ? -1 : 1;
    return majority > 0;
}

/* Short inner loops are slow to gather, but as single accesses they would spend the credit that
   keeps their arrays in the runs. */
static bool has_paid(const struct gatherer *gatherer, const sd3_nest_event *events, size_t count,
                     uint64_t accesses)
{
    return accesses / LEAST_GAIN > gatherer->slow_accesses + count ||
           (accesses / LEAST_GAIN_IN_RUNS > count &&
            keeps_to_runs(gatherer->affine.router, events, count));
}

static void finish(struct gatherer *gatherer, const sd3_nest_event *events, size_t count)
{
    uint64_t accesses = sd3i_analyze_nest(&gatherer->affine, events, count, &(struct position){0});
    if (has_paid(gatherer, events, count, accesses))
        gatherer->detector->habits.items[events->id].gathering_failures = 0;
    else
        note_failure(gatherer, events);
    if (!router_status(gatherer->affine.router))
        detector_resume(gatherer->detector, gatherer->affine.router);
}

/* Whether the two iterations of a trip would do as well as trips of their own. */
static bool has_even_halves(const struct gatherer *gatherer, const struct gathering *loop)
{
    const sd3_nest_event *events = gatherer->events.items;
    uint32_t length = loop->middle - loop->body;
    bool is_even = loop->end - loop->middle - 1 == length;
    for (uint32_t i = 0; is_even && i < length; i++) {
        const sd3_nest_event *first = &events[loop->body + i], *second = first + length + 1;
        is_even =
            first->kind == second->kind && first->id == second->id &&
            2 * (second->address - first->address) == (uint64_t)first->steps[gatherer->depth - 1];
    }
    return is_even;
}

bool sd3i_gatherer_end(struct gatherer *gatherer)
{
    struct gathering *loop = catch_up(gatherer);
    /* With `iter` at the bottom, the last iteration is empty. */
    bool is_whole = loop->next == loop->end || loop->next == loop->middle;
    if (!is_whole && loop->next != start_of_iteration(loop))
        return conclude(gatherer, false);
    if (loop->middle && has_even_halves(gatherer, loop))
        habit_of(gatherer, loop)->alternates = false;
    if (loop->boundaries == 0)
        start_body(gatherer, loop);
    sd3_nest_event *events = &gatherer->events.items[loop->begin];
    events->address = iterations_begun(loop) - !is_whole;
    append(gatherer, loop, (sd3_nest_event){.kind = SD3_END_LOOP});

    size_t count = loop->end - loop->begin;
    unsigned level = --gatherer->depth;
    if (level == 0) {
        finish(gatherer, events, count);
    } else if (!conclude(gatherer,
                         make_room(gatherer, loop->end + 2) &&
                             take_nest(gatherer, &gatherer->events.items[loop->begin], count, 0))) {
        sd3i_analyze_nest(&gatherer->affine, &gatherer->events.items[loop->begin], count,
                          &(struct position){.level = level});
    }
    return true;
}

void sd3i_gatherer_nest(struct gatherer *gatherer, const sd3_nest_event *events, size_t count,
                        unsigned depth)
{
    if (gatherer->depth > 0) {
        const struct gathering *loop = catch_up(gatherer);
        if (conclude(gatherer,
                     gatherer->depth + depth <= NEST_LEVELS &&
                         (is_comparing(loop) || make_room(gatherer, loop->end + count + 2)) &&
                         take_nest(gatherer, events, count, gatherer->depth)))
            return;
    }
    sd3i_detector_interrupt(gatherer->detector, gatherer->affine.router);
    if (!router_status(gatherer->affine.router))
        sd3i_analyze_nest(&gatherer->affine, events, count, &(struct position){0});
}
