/*
 * All that matters within one iteration is the order of the accesses to each byte. Where that stays
 * the same, each stream goes to the engine whole, as a loop to which no dependence can belong.
 */
#include "session/bare_loops.h"

#include "followers/expand.h"
#include "session/nests.h"
#include "session/quick.h"

/* Every pair is compared. */
enum {
    MOST_WHOLE_STREAMS = 128
};

static struct range extent_of(const sd3_stream *stream, uint64_t trips)
{
    uint64_t final = stream->address + (trips - 1) * (uint64_t)stream->step;
    return (struct range){min_u64(stream->address, final),
                          max_u64(stream->address, final) + (stream->size - 1)};
}

/* Whether `first`, which is no later in the body, is done with each byte before `second` starts. */
static bool stays_ahead(const sd3_stream *first, const sd3_stream *second, uint64_t trips)
{
    if ((first->kind == SD3_READ && second->kind == SD3_READ) || !first->size || !second->size)
        return true;
    struct range a = extent_of(first, trips), b = extent_of(second, trips);
    if (a.last < b.first || b.last < a.first)
        return true;
    __int128_t next = (__int128_t)first->address + first->step;
    return first->step == second->step &&
           (first->step >= 0 ? next >= (__int128_t)second->address + second->size
                             : next + first->size <= second->address);
}

static bool may_go_by_streams(const sd3_strided_loop *loop)
{
    if (loop->iterations < 2 || loop->stream_count > MOST_WHOLE_STREAMS)
        return false;
    for (uint32_t i = 0; i < loop->stream_count; i++)
        for (uint32_t j = i; j < loop->stream_count; j++)
            if (!stays_ahead(&loop->streams[i], &loop->streams[j], loop->iterations))
                return false;
    return true;
}

static void submit_in_order(sd3_session *session, const sd3_stream *streams, uint32_t count,
                            uint64_t trips)
{
    for (uint64_t k = 0; k < trips && count && !session->error.status; k++)
        for (const sd3_stream *stream = streams; stream < streams + count; stream++)
            submit_any(session,
                       &(sd3_event){stream->kind, stream->site,
                                    stream->address + k * (uint64_t)stream->step, stream->size});
}

sd3_status sd3i_submit_bare_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    if (session_passes_over(session) || session_need_lane(session))
        return session->error.status;
    if (!may_go_by_streams(loop))
        submit_in_order(session, loop->streams, loop->stream_count, loop->iterations);
    else
        for (uint32_t i = 0; i < loop->stream_count && !session->error.status; i++)
            if (loop->streams[i].size &&
                !sd3i_submit_whole_stream(session, &loop->streams[i], loop->iterations))
                submit_in_order(session, &loop->streams[i], 1, loop->iterations);
    sd3i_submit_fields(session, 0, SD3_WORK, 0, loop->work);
    if (session_fingerprint(session))
        sd3i_fingerprint_bare_loop(&session->fingerprint, loop);
    if (session_relay(session))
        sd3i_relay_bare_loop(session->relay, loop);
    return session_result(session);
}
