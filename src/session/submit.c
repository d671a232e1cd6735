/*
 * submit.c - the calls that feed a session.
 *
 * The common events have quick paths for the sd3 engine. Whatever those decline, errors included,
 * takes the general path in dispatch.c.
 */
#include "session/dispatch.h"
#include "session/nests.h"

enum {
    EVENTS_AHEAD = 96
};

/* Takes the fields in registers, so that a quick path can leave by a tail call. */
static NOINLINE sd3_status submit_fields(sd3_session *session, uint32_t id, uint32_t kind,
                                         uint64_t address, uint64_t size)
{
    return sd3i_submit_event(session, &(sd3_event){kind, id, address, size});
}

/* An unused site's narrowest access is 0, and an empty access is narrower than any. */
static ALWAYS_INLINE bool is_familiar(const sd3_session *session, uint32_t site, uint64_t size)
{
    return site < session->quick_sites && session->tally.uses.items[site].narrowest - 1 < size;
}

/* False, with nothing done, if the access needs the general path. */
static ALWAYS_INLINE bool try_access(sd3_session *session, uint32_t site, uint32_t kind,
                                     uint64_t address, uint64_t size)
{
    if (UNLIKELY(!is_familiar(session, site, size)))
        return false;
    struct lane *lane = session->lane;
    uint32_t channel = session->tally.uses.items[site].channel;
    if (UNLIKELY(watch_may_cover(&lane->watch, address))) {
        if (site >= lane->recent.capacity)
            return false;
        const struct recent_channel *recent = &lane->recent.items[site];
        if (recent->version != session_watch_version(session) || address < recent->stretch.first ||
            address + (size - 1) > recent->stretch.last)
            return false;
        channel = recent->channel;
    }
    if (UNLIKELY(!engine_try_access(&lane->engine, channel, kind, address, size)))
        return false;
    session->tally.thread.accesses++;
    return true;
}

static NOINLINE sd3_status submit_access(sd3_session *session, uint32_t site, uint32_t kind,
                                         uint64_t address, uint64_t size)
{
    if (try_access(session, site, kind, address, size))
        return SD3_OK;
    return submit_fields(session, site, kind, address, size);
}

static ALWAYS_INLINE bool try_iter(sd3_session *session)
{
    if (UNLIKELY(session->tally.thread.open_iterations >= session->quick_iterations ||
                 !engine_try_iter(&session->lane->engine)))
        return false;
    session->tally.thread.open_iterations++;
    return true;
}

/* The two next most common events skip the general path's dispatch. */
static sd3_status submit_begin(sd3_session *session, uint32_t loop)
{
    if (UNLIKELY(!session->quick_sites || !tally_can_begin(&session->tally, loop)))
        return submit_fields(session, loop, SD3_BEGIN, 0, 0);
    tally_begin(&session->tally, loop);
    return session_conclude(session, engine_begin(&session->lane->engine, loop));
}

static sd3_status submit_end(sd3_session *session)
{
    if (UNLIKELY(!session->quick_iterations))
        return submit_fields(session, 0, SD3_END_LOOP, 0, 0);
    tally_end(&session->tally);
    return session_conclude(session, engine_end(&session->lane->engine));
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
    /* In a stride, the call is most of the cost. This case alone needs no stack frame. */
    if (is_familiar(session, site, size) && engine_expects_stride(&session->lane->engine) &&
        !watch_may_cover(&session->lane->watch, address) &&
        try_access(session, site, kind, address, size))
        return SD3_OK;
    return submit_access(session, site, kind, address, size);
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

sd3_status sd3_switch_thread(sd3_session *session, uint32_t thread)
{
    return submit_fields(session, thread, SD3_THREAD, 0, 0);
}

sd3_status sd3_end_thread(sd3_session *session)
{
    return submit_fields(session, 0, SD3_THREAD_END, 0, 0);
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
            status = sd3i_submit_event(session, event);
        } else if (event->kind == SD3_ITER) {
            if (try_iter(session))
                continue;
            status = sd3i_submit_event(session, event);
        } else if (event->kind == SD3_BEGIN) {
            status = submit_begin(session, event->id);
        } else if (event->kind == SD3_END_LOOP) {
            status = submit_end(session);
        } else if (event->kind == SD3_WORK && session->quick_sites) {
            tally_work(&session->tally, event->size);
        } else {
            status = sd3i_submit_event(session, event);
        }
        if (status)
            break;
    }
    return session->error.status;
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
    else if (message->kind == SD3_MESSAGE_OPENMP)
        status = sd3i_tally_openmp(tally, message->id, &message->as.openmp) ? SD3_OK : SD3_E_MEMORY;
    else
        status = sd3i_tally_variable(tally, message->id, &message->as.variable);

    if (status == SD3_E_LIMIT)
        return sd3i_session_refuse(session,
                                   (struct refusal){status, "a loop has more than 4096 variables"});
    return session_conclude(session, status);
}

sd3_status sd3_apply(sd3_session *session, const sd3_message *message)
{
    if (!session)
        return SD3_E_ARGUMENT;
    if (session->error.status)
        return session->error.status;
    struct refusal refusal = message
                                 ? sd3i_validate_message(message, session->tally.thread.stack.count)
                                 : (struct refusal){SD3_E_ARGUMENT, "an argument is NULL"};
    if (!message || refusal.status)
        return sd3i_session_refuse(session, refusal);

    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        return submit_events(session, message->as.events.items, message->as.events.count);
    case SD3_MESSAGE_STRIDED_LOOP:
        return sd3i_submit_strided_loop(session, &message->as.strided_loop);
    case SD3_MESSAGE_NEST:
        return sd3i_submit_nest(session, &message->as.nest);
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

sd3_status sd3_submit_nest(sd3_session *session, const sd3_nest *nest)
{
    return sd3_apply(session, nest ? &(sd3_message){SD3_MESSAGE_NEST, .as.nest = *nest} : NULL);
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

sd3_status sd3_declare_variable(sd3_session *session, uint32_t loop, const sd3_variable_info *info)
{
    return sd3_apply(
        session, info ? &(sd3_message){SD3_MESSAGE_VARIABLE, loop, .as.variable = *info} : NULL);
}

sd3_status sd3_declare_openmp(sd3_session *session, uint32_t pragma, const sd3_openmp_info *info)
{
    return sd3_apply(session,
                     info ? &(sd3_message){SD3_MESSAGE_OPENMP, pragma, .as.openmp = *info} : NULL);
}
