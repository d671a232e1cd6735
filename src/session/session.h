/* session.h - what a session holds. Events pass validation, then the tally, then their thread's
   lane. What a public call has had accepted then goes to the relay and the fingerprint. */
#ifndef SD3_SESSION_SESSION_H
#define SD3_SESSION_SESSION_H

#include "followers/relay.h"
#include "profile/tally.h"
#include "resources/account.h"
#include "session/fingerprint.h"
#include "session/lane.h"
#include "session/steps.h"
#include "vocabulary/validate.h"

#include <sd3/sd3.h>

#define MOST_BULK_EVENTS (UINT64_C(1) << 63)

struct sd3_session {
    /* The quick paths serve sites below this. It is 0 after an error, and unless the current
       thread has a lane with the sd3 engine. */
    size_t quick_sites;
    /* They serve `iter` while the tally's open iterations are below this: 0 outside every loop, and
       in the same cases. Otherwise it is near, so that a long loop still notices sd3_cancel. */
    uint64_t quick_iterations;
    struct lane *lane; /* The current thread's. NULL if it has none yet, or is passed over. */
    /* NULL without followers, and while the engine plays a block that they get from a tape. */
    struct relay *relay;
    bool is_shard;      /* Then it keeps the fingerprint. */
    bool has_listeners; /* It is a shard, or has followers. */
    struct tally tally;
    struct steps steps;

    sd3_options options;
    struct share share;
    struct fingerprint fingerprint;
    ARRAY_OF(struct lane *) lanes; /* By thread. */
    struct records ended;          /* Of the lanes that are gone. */

    ARRAY_OF(sd3_nest_event) strided_loop; /* As a nest. */

    /* Events that were counted without being played. While they are below MOST_BULK_EVENTS, no
       count in the tally has wrapped. */
    uint64_t bulk_events;

    struct refusal error;
    bool lost; /* The error left the tables unfit for a profile, unless they are salvaged. */
    bool is_salvaged;
    unsigned open_repeats;
    struct account account;
};

/* Both record the first error, and return it. A refusal leaves the earlier events standing. */
sd3_status sd3i_session_refuse(sd3_session *session, struct refusal refusal);
sd3_status sd3i_session_fail(sd3_session *session, sd3_status status);

/* The session's error, which is SD3_E_CANCELLED from now on if that is due. */
static ALWAYS_INLINE sd3_status session_check(sd3_session *session)
{
    return account_is_cancelled(&session->account) ? sd3i_session_fail(session, SD3_E_CANCELLED)
                                                   : session->error.status;
}

/* SD3_E_LIMIT if there are now too many. */
static inline sd3_status count_bulk_events(sd3_session *session, uint64_t count)
{
    session->bulk_events = saturating_sum(session->bulk_events, count);
    return session->bulk_events < MOST_BULK_EVENTS ? SD3_OK : SD3_E_LIMIT;
}

/* Gives the current thread a lane, if it lacks one. */
sd3_status sd3i_session_open_lane(sd3_session *session);

/* Keeps the records of the current thread's lane, if it has one, and frees the rest. */
sd3_status sd3i_session_close_lane(sd3_session *session);

#endif
