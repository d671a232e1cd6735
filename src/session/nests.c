#include "session/nests.h"

#include "followers/expand.h"
#include "session/quick.h"

/* The loops that are open as an invocation is read through. Level 0 is outside it. */
struct reading {
    unsigned depth;
    unsigned deepest;
    uint64_t trips[SD3_MAX_NEST_DEPTH + 1];
    uint64_t times[SD3_MAX_NEST_DEPTH + 1]; /* That an event directly inside happens. */
    sd3_nest_event *begins[SD3_MAX_NEST_DEPTH + 1];
};

/* Whether the access keeps to one side of every edge of a watched variable. */
static bool keeps_its_channel(const struct lane *lane, const sd3_nest_event *access,
                              const struct reading *reading)
{
    struct range extent = range_of(access->address, access->size), stretch;
    for (unsigned level = 0; level < reading->depth; level++)
        *(access->steps[level] < 0 ? &extent.first : &extent.last) +=
            (uint64_t)access->steps[level] * (reading->trips[level + 1] - 1);
    watch_around(&lane->watch, extent.first, &stretch);
    return extent.last <= stretch.last;
}

/* Follows a loop's event, in the engine's form. */
static void read_loop_event(struct reading *reading, sd3_nest_event *event)
{
    if (event->kind == SD3_BEGIN) {
        reading->depth++;
        reading->deepest = reading->depth > reading->deepest ? reading->depth : reading->deepest;
        reading->times[reading->depth] = reading->times[reading->depth - 1];
        reading->begins[reading->depth] = event;
        reading->trips[reading->depth] = 1;
    } else if (event->kind == SD3_ITER) {
        reading->trips[reading->depth] = reading->begins[reading->depth]->address;
        reading->times[reading->depth] *= reading->trips[reading->depth];
    } else {
        reading->depth--;
    }
}

static sd3_nest_event copy_begin(const sd3_nest_event *begin, bool has_work)
{
    return (sd3_nest_event){SD3_BEGIN, begin->id, .size = has_work ? begin->size : 0};
}

/* Copies the invocation into the lane, which has room, in the engine's form but with sites for
   channels and work in each SD3_BEGIN. False if an access has several channels. */
static bool copy_invocation(struct lane *lane, const struct unrolling *place)
{
    sd3_nest_event *copy = lane->nest.items;
    struct reading reading = {.times[0] = 1};
    bool has_work = is_first_invocation(place);
    *copy = copy_begin(place->next, has_work);
    read_loop_event(&reading, copy++);
    for (const sd3_nest_event *event = place->next + 1; reading.depth > 0; event++) {
        if (is_annotation(event->kind))
            continue;
        *copy = (sd3_nest_event){.kind = event->kind};
        if (event->kind > SD3_WRITE) {
            if (event->kind == SD3_BEGIN)
                *copy = copy_begin(event, has_work);
            else if (event->kind == SD3_ITER)
                reading.begins[reading.depth]->address = event->size;
            read_loop_event(&reading, copy++);
        } else if (event->size > 0) {
            copy->id = event->id;
            copy->address = value_at(event, place->trips, place->level);
            copy->size = event->size;
            for (unsigned level = 0; level < reading.depth; level++)
                copy->steps[level] = event->steps[place->level + level];
            if (lane->watch.variables && reading.times[reading.depth] > 0 &&
                !keeps_its_channel(lane, copy, &reading))
                return false;
            copy++;
        }
    }
    lane->nest.count = (size_t)(copy - lane->nest.items);
    return true;
}

static sd3_status tally_loop_event(struct tally *tally, struct reading *reading,
                                   sd3_nest_event *event)
{
    read_loop_event(reading, event);
    if (event->kind == SD3_BEGIN && reading->times[reading->depth] > 0) {
        if (tally_can_begin(tally, event->id))
            tally_begin(tally, event->id);
        else if (!sd3i_tally_begin(tally, event->id))
            return SD3_E_MEMORY;
        tally_work(tally, event->size);
    } else if (event->kind == SD3_END_LOOP && reading->times[reading->depth] > 0) {
        tally_end_alike(tally, reading->trips[reading->depth + 1], reading->times[reading->depth]);
    }
    event->size = 0;
    return SD3_OK;
}

/* An access that never happens stays, if its site has a channel, so that the first row of a
   triangle looks like the rest. Otherwise it becomes empty. */
static sd3_status tally_access(sd3_session *session, sd3_nest_event *access, uint64_t times)
{
    struct tally *tally = &session->tally;
    sd3_status status =
        times ? sd3i_tally_accesses(tally, access->id, access->size, times) : SD3_OK;
    if (times && !status && session->lane->watch.variables)
        return sd3i_leading_channel(session, access->id,
                                    &(struct range){access->address, access->address}, &access->id);
    if (access->id < tally->uses.capacity && tally->uses.items[access->id].narrowest)
        access->id = tally->uses.items[access->id].channel;
    else
        access->size = 0;
    return status;
}

static sd3_status apply_copy(sd3_session *session)
{
    struct lane *lane = session->lane;
    struct reading reading = {.times[0] = 1};
    sd3_nest_event *events = lane->nest.items, *kept = events;
    uint64_t bulk = 0;
    for (sd3_nest_event *event = events; event < events + lane->nest.count; event++) {
        if (kept != event)
            *kept = *event;
        sd3_status status = kept->kind > SD3_WRITE
                                ? tally_loop_event(&session->tally, &reading, kept)
                                : tally_access(session, kept, reading.times[reading.depth]);
        if (status)
            return status;
        kept += kept->kind > SD3_WRITE || kept->size > 0;
        bulk += reading.times[reading.depth];
    }
    if (count_bulk_events(session, bulk))
        return SD3_E_LIMIT;
    if (!engine_admit_sites(&lane->engine, session->tally.channels.count))
        return SD3_E_MEMORY;
    return sd3i_engine_nest(&lane->engine, events, (size_t)(kept - events), reading.deepest);
}

/* False, with nothing done, if the invocation that begins here must go trip by trip. */
static bool submit_whole(sd3_session *session, const struct unrolling *place)
{
    if (!lane_is_quick(session->lane) || !copy_invocation(session->lane, place))
        return false;
    session_conclude(session, apply_copy(session));
    return true;
}

/* Inner loops still go whole if they can. */
static NOINLINE void submit_trip_by_trip(sd3_session *session, struct unrolling *walk)
{
    submit_begin(session, unroll_begin(walk).id);
    while (walk->level > 0 && !session->error.status) {
        if (walk->next->kind == SD3_BEGIN && submit_whole(session, walk)) {
            walk->next = end_of_loop(walk->next) + 1;
        } else {
            sd3_event event = unroll_next(walk);
            submit_any(session, &event);
        }
    }
}

/* The most iterations that the nest's loops have open at one time. */
static uint64_t most_open_iterations(const sd3_nest *nest)
{
    uint64_t open[SD3_MAX_NEST_DEPTH + 1] = {0}, most = 0;
    unsigned depth = 0;
    for (const sd3_nest_event *event = nest->events; event < nest->events + nest->count; event++) {
        if (event->kind == SD3_BEGIN) {
            open[depth + 1] = open[depth];
            depth++;
        } else if (event->kind == SD3_ITER) {
            most = max_u64(most, open[depth] += event->size);
        } else if (event->kind == SD3_END_LOOP) {
            depth--;
        }
    }
    return most;
}

sd3_status sd3i_submit_nest(sd3_session *session, const sd3_nest *nest)
{
    if (session_passes_over(session))
        return SD3_OK;
    if (most_open_iterations(nest) > SD3_MAX_ITERATIONS - session->tally.thread.open_iterations)
        return sd3i_session_refuse(session, sd3i_too_many_iterations);
    if (session_need_lane(session) || !ARRAY_RESERVE(session->lane->nest, nest->count))
        return sd3i_session_fail(session, SD3_E_MEMORY);
    struct unrolling walk; /* Most nests go whole, so clearing it all would be a waste. */
    walk.next = nest->events;
    walk.level = 0;
    if (!submit_whole(session, &walk))
        submit_trip_by_trip(session, &walk);
    if (session_fingerprint(session))
        sd3i_fingerprint_nest(&session->fingerprint, nest);
    if (session_relay(session))
        sd3i_relay_nest(session->relay, nest);
    return session_result(session);
}

sd3_status sd3i_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    size_t count = (size_t)loop->stream_count + 3;
    if (!ARRAY_RESERVE(session->strided_loop, count))
        return sd3i_session_fail(session, SD3_E_MEMORY);
    sd3_nest_event *event = session->strided_loop.items;
    *event++ = (sd3_nest_event){.kind = SD3_BEGIN, .id = loop->loop, .size = loop->work};
    *event++ = (sd3_nest_event){.kind = SD3_ITER, .size = loop->iterations};
    for (const sd3_stream *s = loop->streams; s < loop->streams + loop->stream_count; s++)
        *event++ = (sd3_nest_event){s->kind, s->site, s->address, s->size, {s->step}};
    *event = (sd3_nest_event){.kind = SD3_END_LOOP};
    return sd3i_submit_nest(session, &(sd3_nest){session->strided_loop.items, count});
}

bool sd3i_submit_whole_stream(sd3_session *session, const sd3_stream *stream, uint64_t trips)
{
    struct lane *lane = session->lane;
    sd3_nest_event events[] = {
        {.kind = SD3_BEGIN, .address = trips},
        {.kind = SD3_ITER},
        {stream->kind, stream->site, stream->address, stream->size, {stream->step}},
        {.kind = SD3_END_LOOP}};
    sd3_nest_event *access = &events[2];
    if (!lane_is_quick(lane) ||
        trips > SD3_MAX_ITERATIONS - session->tally.thread.open_iterations ||
        (lane->watch.variables &&
         !keeps_its_channel(lane, access, &(struct reading){.depth = 1, .trips[1] = trips})))
        return false;
    sd3_status status = count_bulk_events(session, trips);
    if (!status)
        status = tally_access(session, access, trips);
    if (!status && !engine_admit_sites(&lane->engine, session->tally.channels.count))
        status = SD3_E_MEMORY;
    session_conclude(
        session, status ? status : sd3i_engine_nest(&lane->engine, events, COUNT_OF(events), 1));
    return true;
}
