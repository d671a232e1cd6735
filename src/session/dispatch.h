/* dispatch.h - the general path: any event, to the tally and to its thread's lane. */
#ifndef SD3_SESSION_DISPATCH_H
#define SD3_SESSION_DISPATCH_H

#include "session/session.h"

/* Takes anything, a null session included. */
sd3_status sd3i_submit_event(sd3_session *session, const sd3_event *event);

/* The same for an alloc or a free, but sooner. */
sd3_status sd3i_submit_lifetime(sd3_session *session, const sd3_event *event);

/* Takes the fields in registers, and opens the account, so that a quick path needs none and can
   leave by a tail call. */
sd3_status sd3i_submit_fields(sd3_session *session, uint32_t id, uint32_t kind, uint64_t address,
                              uint64_t size);

/* The channel of a site's access at `address`, and the stretch around it that has the same. */
sd3_status sd3i_channel_around(sd3_session *session, uint32_t site, uint64_t address,
                               struct range *stretch, uint32_t *channel);

/* The channel for the front of a range, which is shortened to the bytes that share it. */
sd3_status sd3i_leading_channel(sd3_session *session, uint32_t site, struct range *range,
                                uint32_t *channel);

extern const struct refusal sd3i_too_many_iterations;

static inline bool session_passes_over(const sd3_session *session)
{
    sd3_ref only = session->options.only_thread;
    return only && only != SD3_REF(session->tally.thread.id);
}

/* The value of `quick_iterations` inside a loop. */
static ALWAYS_INLINE uint64_t next_check(const sd3_session *session)
{
    enum {
        ITERATIONS_BETWEEN_CHECKS = 1 << 18
    };
    return min_u64(session->tally.thread.open_iterations + ITERATIONS_BETWEEN_CHECKS,
                   SD3_MAX_ITERATIONS);
}

/* Turns the outcome of accepted input into the call's result, and resets the quick paths. */
static inline sd3_status session_conclude(sd3_session *session, sd3_status status)
{
    if (status || account_is_cancelled(&session->account))
        return sd3i_session_fail(session, status ? status : SD3_E_CANCELLED);
    bool quick = session->lane && lane_is_quick(session->lane);
    /* A quick path takes any site in use, even one that only other threads have used. */
    if (quick && !engine_admit_sites(&session->lane->engine, session->tally.channels.count))
        return sd3i_session_fail(session, SD3_E_MEMORY);
    session->quick_sites = quick ? session->tally.uses.capacity : 0;
    session->quick_iterations =
        quick && session->tally.thread.stack.count ? next_check(session) : 0;
    return SD3_OK;
}

/* The relay for what the current thread has just had accepted whole, if anything needs it. */
static inline struct relay *session_relay(const sd3_session *session)
{
    return session->relay && !session->error.status && !session_passes_over(session)
               ? session->relay
               : NULL;
}

/* Likewise the fingerprint. */
static inline struct fingerprint *session_fingerprint(sd3_session *session)
{
    return session->is_shard && !session->error.status && !session_passes_over(session)
               ? &session->fingerprint
               : NULL;
}

/* A call's result, once the relay has had its events. */
static inline sd3_status session_result(sd3_session *session)
{
    return session->relay && session->relay->status
               ? sd3i_session_fail(session, session->relay->status)
               : session->error.status;
}

/* A message may be the first that its thread has made. */
static inline sd3_status session_need_lane(sd3_session *session)
{
    return session->lane ? SD3_OK : session_conclude(session, sd3i_session_open_lane(session));
}

#endif
