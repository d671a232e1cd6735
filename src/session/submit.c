/*
 * submit.c - the calls that feed a session.
 *
 * Accesses and `iter` have quick paths for the sd3 engine. Whatever those decline, errors included,
 * takes the one general path, submit_event.
 */
#include "session/session.h"

enum {
    EVENTS_AHEAD = 96
};

static const struct refusal too_many_iterations = {
    SD3_E_LIMIT, "the open loops have run more than 2^40 iterations"};

/* Turns the outcome of accepted input into the call's result, and reopens the quick paths. */
static inline sd3_status conclude(sd3_session *session, sd3_status status)
{
    if (status)
        return sd3i_session_fail(session, status);
    if (!session->pairwise) {
        session->quick_sites = session->tally.narrowest.capacity;
        session->quick_iterations = session->tally.stack.count ? SD3_MAX_ITERATIONS : 0;
    }
    return SD3_OK;
}

/* False if memory ran out. */
static bool tally_event(struct tally *tally, const sd3_event *event)
{
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        return event->size == 0 || sd3i_tally_accesses(tally, event->id, event->size, 1);
    case SD3_ITER:
        tally->open_iterations++;
        return true;
    case SD3_BEGIN:
        return sd3i_tally_begin(tally, event->id);
    case SD3_END_LOOP:
        tally_end(tally);
        return true;
    case SD3_WORK:
        tally_work(tally, event->size);
        return true;
    case SD3_HAZARD:
        return sd3i_tally_hazard(tally, (sd3_hazard){(sd3_hazard_kind)event->size, event->id});
    case SD3_CUT_SHORT:
        tally->cut_short = true;
        return true;
    default:
        return true;
    }
}

static bool concerns_engine(const sd3_event *event)
{
    bool is_loop_event = event->kind >= SD3_ITER && event->kind <= SD3_END_LOOP;
    return is_loop_event || (event->kind <= SD3_FREE && event->size > 0);
}

static NOINLINE sd3_status submit_event(sd3_session *session, const sd3_event *event)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session->error.status)
        return session->error.status;
    struct refusal refusal = sd3i_validate_event(event, session->tally.stack.count);
    if (refusal.status)
        return sd3i_session_refuse(session, refusal);
    if (event->kind == SD3_ITER && session->tally.open_iterations == SD3_MAX_ITERATIONS)
        return sd3i_session_refuse(session, too_many_iterations);

    if (!tally_event(&session->tally, event))
        return sd3i_session_fail(session, SD3_E_MEMORY);
    if (!concerns_engine(event))
        return SD3_OK;
    return conclude(session, session->pairwise ? sd3i_pairwise_apply(session->pairwise, event)
                                               : sd3i_engine_apply(&session->engine, event));
}

/* Takes the fields in registers, so that a quick path can leave by a tail call. */
static NOINLINE sd3_status submit_fields(sd3_session *session, uint32_t id, uint32_t kind,
                                         uint64_t address, uint64_t size)
{
    return submit_event(session, &(sd3_event){kind, id, address, size});
}

/* False, with nothing done, if the access needs the general path. */
static ALWAYS_INLINE bool try_access(sd3_session *session, uint32_t site, uint32_t kind,
                                     uint64_t address, uint64_t size)
{
    /* An unused site's narrowest access is 0, and an empty access is narrower than any. */
    if (UNLIKELY(site >= session->quick_sites || session->tally.narrowest.items[site] - 1 >= size ||
                 !engine_try_access(&session->engine, site, kind, address, size)))
        return false;
    session->tally.accesses++;
    return true;
}

static ALWAYS_INLINE bool try_iter(sd3_session *session)
{
    if (UNLIKELY(session->tally.open_iterations >= session->quick_iterations ||
                 !engine_try_iter(&session->engine)))
        return false;
    session->tally.open_iterations++;
    return true;
}

/* The two next most common events skip the general path's dispatch. */
static sd3_status submit_begin(sd3_session *session, uint32_t loop)
{
    if (UNLIKELY(!session->quick_sites || !tally_has_room_to_begin(&session->tally, loop)))
        return submit_fields(session, loop, SD3_BEGIN, 0, 0);
    tally_begin(&session->tally, loop);
    return conclude(session, engine_begin(&session->engine, loop));
}

static sd3_status submit_end(sd3_session *session)
{
    if (UNLIKELY(!session->quick_iterations))
        return submit_fields(session, 0, SD3_END_LOOP, 0, 0);
    tally_end(&session->tally);
    return conclude(session, engine_end(&session->engine));
}

static NOINLINE sd3_status refuse_access_kind(sd3_session *session)
{
    if (!session)
        return SD3_E_ARGUMENT;
    return sd3i_session_refuse(
        session, (struct refusal){SD3_E_ARGUMENT, "an access must be SD3_READ or SD3_WRITE"});
}

sd3_status sd3_access(sd3_session *session, uint32_t site, sd3_event_kind kind, uint64_t address,
                      uint64_t size)
{
    if (UNLIKELY(!session || (uint32_t)kind > SD3_WRITE))
        return refuse_access_kind(session);
    if (try_access(session, site, kind, address, size))
        return SD3_OK;
    return submit_fields(session, site, kind, address, size);
}

sd3_status sd3_iter(sd3_session *session)
{
    if (LIKELY(session) && try_iter(session))
        return SD3_OK;
    return submit_fields(session, 0, SD3_ITER, 0, 0);
}

sd3_status sd3_begin_loop(sd3_session *session, uint32_t loop)
{
    return session ? submit_begin(session, loop) : SD3_E_ARGUMENT;
}

sd3_status sd3_end_loop(sd3_session *session)
{
    return session ? submit_end(session) : SD3_E_ARGUMENT;
}

sd3_status sd3_alloc(sd3_session *session, uint32_t site, uint64_t address, uint64_t size)
{
    return submit_fields(session, site, SD3_ALLOC, address, size);
}

sd3_status sd3_free(sd3_session *session, uint64_t address, uint64_t size)
{
    return submit_fields(session, 0, SD3_FREE, address, size);
}

sd3_status sd3_work(sd3_session *session, uint64_t units)
{
    return submit_fields(session, 0, SD3_WORK, 0, units);
}

sd3_status sd3_report_hazard(sd3_session *session, uint32_t site, sd3_hazard_kind kind)
{
    return submit_fields(session, site, SD3_HAZARD, 0, kind);
}

sd3_status sd3_cut_short(sd3_session *session)
{
    return submit_fields(session, 0, SD3_CUT_SHORT, 0, 0);
}

static sd3_status submit_events(sd3_session *session, const sd3_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const sd3_event *event = &events[i];
        sd3_status status = SD3_OK;
        __builtin_prefetch(&events[min_u64(i + EVENTS_AHEAD, count)]);
        if (LIKELY(event->kind <= SD3_WRITE)) {
            if (try_access(session, event->id, event->kind, event->address, event->size))
                continue;
            status = submit_event(session, event);
        } else if (event->kind == SD3_ITER) {
            if (try_iter(session))
                continue;
            status = submit_event(session, event);
        } else if (event->kind == SD3_BEGIN) {
            status = submit_begin(session, event->id);
        } else if (event->kind == SD3_END_LOOP) {
            status = submit_end(session);
        } else if (event->kind == SD3_WORK) {
            tally_work(&session->tally, event->size);
        } else {
            status = submit_event(session, event);
        }
        if (status)
            break;
    }
    return session->error.status;
}

static sd3_status iterate_one_by_one(sd3_session *session, const sd3_strided_loop *loop)
{
    for (uint64_t k = 0; k < loop->iterations && !sd3_iter(session); k++) {
        for (uint32_t i = 0; i < loop->stream_count; i++) {
            const sd3_stream *stream = &loop->streams[i];
            submit_fields(session, stream->site, stream->kind,
                          stream->address + k * (uint64_t)stream->step, stream->size);
        }
    }
    return session->error.status;
}

static sd3_status iterate_at_once(sd3_session *session, const sd3_strided_loop *loop)
{
    for (uint32_t i = 0; i < loop->stream_count; i++) {
        const sd3_stream *stream = &loop->streams[i];
        if (stream->size &&
            !sd3i_tally_accesses(&session->tally, stream->site, stream->size, loop->iterations))
            return sd3i_session_fail(session, SD3_E_MEMORY);
    }
    session->tally.open_iterations += loop->iterations;
    return conclude(session, sd3i_engine_iterate(&session->engine, loop));
}

static sd3_status submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    if (loop->iterations > SD3_MAX_ITERATIONS - session->tally.open_iterations)
        return sd3i_session_refuse(session, too_many_iterations);
    if (!sd3_begin_loop(session, loop->loop) && loop->iterations > 0)
        (session->pairwise ? iterate_one_by_one : iterate_at_once)(session, loop);
    sd3_work(session, loop->work);
    return sd3_end_loop(session);
}

static sd3_status declare(sd3_session *session, const sd3_message *message)
{
    struct tally *tally = &session->tally;
    sd3_status status;
    if (message->kind == SD3_MESSAGE_SITE)
        status =
            sd3i_tally_name_site(tally, message->id, &message->as.site) ? SD3_OK : SD3_E_MEMORY;
    else if (message->kind == SD3_MESSAGE_LOOP)
        status =
            sd3i_tally_name_loop(tally, message->id, &message->as.loop) ? SD3_OK : SD3_E_MEMORY;
    else
        status = sd3i_tally_scalar(tally, message->id, &message->as.scalar);

    if (status == SD3_E_LIMIT)
        return sd3i_session_refuse(session,
                                   (struct refusal){status, "a loop has more than 4096 scalars"});
    return conclude(session, status);
}

sd3_status sd3_apply(sd3_session *session, const sd3_message *message)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session->error.status)
        return session->error.status;
    struct refusal refusal = message ? sd3i_validate_message(message, session->tally.stack.count)
                                     : (struct refusal){SD3_E_ARGUMENT, "an argument is NULL"};
    if (!message || refusal.status)
        return sd3i_session_refuse(session, refusal);

    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        return submit_events(session, message->as.events.items, message->as.events.count);
    case SD3_MESSAGE_STRIDED_LOOP:
        return submit_strided_loop(session, &message->as.strided_loop);
    default:
        return declare(session, message);
    }
}

sd3_status sd3_submit(sd3_session *session, const sd3_event *events, size_t count)
{
    return sd3_apply(session, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {events, count}});
}

sd3_status sd3_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop)
{
    return sd3_apply(
        session, loop ? &(sd3_message){SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = *loop} : NULL);
}

sd3_status sd3_name_site(sd3_session *session, uint32_t site, const sd3_site_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_SITE, site, .as.site = *info} : NULL);
}

sd3_status sd3_name_loop(sd3_session *session, uint32_t loop, const sd3_loop_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_LOOP, loop, .as.loop = *info} : NULL);
}

sd3_status sd3_declare_scalar(sd3_session *session, uint32_t loop, const sd3_scalar_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_SCALAR, loop, .as.scalar = *info} : NULL);
}
