#include "session/nests.h"

static void iterate_one_by_one(sd3_session *session, const sd3_strided_loop *loop)
{
    for (uint64_t k = 0; k < loop->iterations && !sd3_iter(session); k++) {
        for (uint32_t i = 0; i < loop->stream_count; i++) {
            const sd3_stream *stream = &loop->streams[i];
            sd3_access(session, stream->site, stream->kind,
                       stream->address + k * (uint64_t)stream->step, stream->size);
        }
    }
}

static struct range extent_of(const sd3_stream *stream, uint64_t iterations)
{
    uint64_t final = stream->address + (iterations - 1) * (uint64_t)stream->step;
    return (struct range){min_u64(stream->address, final),
                          max_u64(stream->address, final) + (stream->size - 1)};
}

/* Whether no stream crosses the edge of a watched variable. */
static bool keeps_its_channels(const struct lane *lane, const sd3_strided_loop *loop)
{
    for (uint32_t i = 0; i < loop->stream_count && lane->watch.variables; i++) {
        if (loop->streams[i].size == 0)
            continue;
        struct range extent = extent_of(&loop->streams[i], loop->iterations), stretch;
        sd3i_watch_around(&lane->watch, extent.first, &stretch);
        if (stretch.last < extent.last)
            return false;
    }
    return true;
}

static sd3_status iterate_at_once(sd3_session *session, const sd3_strided_loop *loop)
{
    struct lane *lane = session->lane;
    if (lane->states && !sd3i_states_iterate(lane->states, loop))
        return SD3_E_MEMORY;
    lane->streams.count = 0;
    for (uint32_t i = 0; i < loop->stream_count; i++) {
        sd3_stream stream = loop->streams[i];
        if (stream.size == 0)
            continue;
        struct range extent = extent_of(&stream, loop->iterations);
        sd3_status status =
            sd3i_tally_accesses(&session->tally, stream.site, stream.size, loop->iterations);
        if (!status)
            status = sd3i_leading_channel(session, stream.site, &extent, &stream.site);
        if (status || !ARRAY_PUSH(lane->streams, stream))
            return status ? status : SD3_E_MEMORY;
    }
    session->tally.thread.open_iterations += loop->iterations;

    sd3_strided_loop by_channel = *loop;
    by_channel.streams = lane->streams.items;
    by_channel.stream_count = (uint32_t)lane->streams.count;
    return sd3i_engine_iterate(&lane->engine, &by_channel);
}

sd3_status sd3i_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    if (session_passes_over(session))
        return SD3_OK;
    if (loop->iterations > SD3_MAX_ITERATIONS - session->tally.thread.open_iterations)
        return sd3i_session_refuse(session, sd3i_too_many_iterations);
    if (!sd3_begin_loop(session, loop->loop) && loop->iterations > 0) {
        if (!session->lane->pairwise && keeps_its_channels(session->lane, loop))
            session_conclude(session, iterate_at_once(session, loop));
        else
            iterate_one_by_one(session, loop);
    }
    sd3_work(session, loop->work);
    return sd3_end_loop(session);
}

static size_t expand(sd3_session *session, const sd3_nest *nest, size_t at, uint64_t *trips,
                     size_t depth, uint8_t *worked, bool runs)
{
    size_t begin = at++, body = 0;
    uint64_t count = 0;
    bool live = runs;
    trips[depth] = 0;
    if (runs)
        sd3_begin_loop(session, nest->events[begin].id);
    for (;;) {
        const sd3_nest_event *event = &nest->events[at];
        if (event->kind == SD3_BEGIN) {
            at = expand(session, nest, at, trips, depth + 1, worked, live);
        } else if (event->kind == SD3_ITER) {
            count = event->size;
            body = ++at;
            live = runs && count > 0 && !sd3_iter(session);
        } else if (event->kind != SD3_END_LOOP) {
            uint64_t address = event->address;
            for (size_t level = 0; level <= depth; level++)
                address += trips[level] * (uint64_t)event->steps[level];
            if (live)
                sd3_access(session, event->id, event->kind, address, event->size);
            at++;
        } else if (live && ++trips[depth] < count && !sd3_iter(session)) {
            at = body;
        } else {
            break;
        }
    }
    if (runs) {
        if (!worked[begin])
            sd3_work(session, nest->events[begin].size);
        worked[begin] = true;
        sd3_end_loop(session);
    }
    return at + 1;
}

sd3_status sd3i_submit_nest(sd3_session *session, const sd3_nest *nest)
{
    uint64_t trips[SD3_MAX_NEST_DEPTH];
    uint8_t worked[SD3_MAX_NEST_EVENTS] = {0};
    expand(session, nest, 0, trips, 0, worked, true);
    return session->error.status;
}
