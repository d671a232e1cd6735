/*
 * quick.h - the common events, for the sd3 engine. Whatever these decline, errors included, takes
 * the general path in dispatch.c.
 */
#ifndef SD3_SESSION_QUICK_H
#define SD3_SESSION_QUICK_H

#include "session/dispatch.h"

/* An unused site's narrowest access is 0, and an empty access is narrower than any. */
static ALWAYS_INLINE bool is_familiar(const sd3_session *session, uint32_t site, uint64_t size)
{
    return site < session->quick_sites && session->tally.uses.items[site].narrowest - 1 < size;
}

/* Gives the channel of a familiar access near a watched variable, if it is the site's last. */
static ALWAYS_INLINE bool recall_channel(const sd3_session *session, const struct lane *lane,
                                         uint32_t site, struct range range, uint32_t *channel)
{
    if (site >= lane->recent.capacity)
        return false;
    const struct recent_channel *recent = &lane->recent.items[site];
    *channel = recent->channel;
    return recent->changes == lane->watch.changes &&
           recent->context == session->tally.thread.context &&
           range.first >= recent->stretch.first && range.last <= recent->stretch.last;
}

/* False, with nothing done, if the access needs the general path. */
static ALWAYS_INLINE bool try_access(sd3_session *session, uint32_t site, uint32_t kind,
                                     uint64_t address, uint64_t size)
{
    if (UNLIKELY(!is_familiar(session, site, size)))
        return false;
    struct lane *lane = session->lane;
    uint32_t channel = session->tally.uses.items[site].channel;
    if (UNLIKELY(watch_may_cover(&lane->watch, address)) &&
        !recall_channel(session, lane, site, range_of(address, size), &channel))
        return false;
    if (UNLIKELY(!engine_try_access(&lane->engine, channel, kind, address, size)))
        return false;
    session->tally.thread.accesses++;
    return true;
}

static ALWAYS_INLINE bool try_iter(sd3_session *session)
{
    if (UNLIKELY(session->tally.thread.open_iterations >= session->quick_iterations ||
                 !engine_try_iter(&session->lane->engine)))
        return false;
    session->tally.thread.open_iterations++;
    return true;
}

/* These two take the general path themselves, if need be. */
static inline sd3_status submit_begin(sd3_session *session, uint32_t loop)
{
    if (UNLIKELY(!session->quick_sites || !tally_can_begin(&session->tally, loop)))
        return sd3i_submit_fields(session, loop, SD3_BEGIN, 0, 0);
    tally_begin(&session->tally, loop);
    session->quick_iterations = next_check(session);
    sd3_status status = engine_begin(&session->lane->engine, loop);
    return UNLIKELY(status) ? sd3i_session_fail(session, status) : SD3_OK;
}

static inline sd3_status submit_end(sd3_session *session)
{
    if (UNLIKELY(!session->quick_iterations) || account_is_cancelled(&session->account))
        return sd3i_submit_fields(session, 0, SD3_END_LOOP, 0, 0);
    tally_end(&session->tally);
    session->quick_iterations = session->tally.thread.stack.count ? next_check(session) : 0;
    sd3_status status = engine_end(&session->lane->engine);
    return UNLIKELY(status) ? sd3i_session_fail(session, status) : SD3_OK;
}

/* Whether it is an annotation that needs no closer look. */
static ALWAYS_INLINE bool is_valid_annotation(const sd3_session *session, const sd3_event *event)
{
    return is_annotation(event->kind) && event->id < SD3_MAX_SITES &&
           (event->kind == SD3_INDEX ? session->tally.thread.stack.count > 0 : event->size <= 1);
}

/* Any event, by the quickest path. The session has no error yet. */
static ALWAYS_INLINE sd3_status submit_any(sd3_session *session, const sd3_event *event)
{
    if (LIKELY(event->kind <= SD3_WRITE)) {
        if (try_access(session, event->id, event->kind, event->address, event->size))
            return SD3_OK;
    } else if (event->kind == SD3_ITER) {
        if (try_iter(session))
            return SD3_OK;
    } else if (event->kind == SD3_BEGIN) {
        return submit_begin(session, event->id);
    } else if (event->kind == SD3_END_LOOP) {
        return submit_end(session);
    } else if (event->kind == SD3_WORK && session->quick_sites) {
        tally_work(&session->tally, event->size);
        return SD3_OK;
    } else if (event->kind == SD3_ALLOC || event->kind == SD3_FREE) {
        return sd3i_submit_lifetime(session, event);
    } else if (is_valid_annotation(session, event)) {
        return SD3_OK;
    }
    return sd3i_submit_event(session, event);
}

#endif
