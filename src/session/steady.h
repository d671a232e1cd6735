/*
 * steady.h - passes many iterations at once, while packed records keep to the detector's strides.
 *
 * A tracer that knows nothing of loops sends each iteration. Comparing those records word for word
 * costs a fraction of running their steps, and leaves the session just as that would.
 */
#ifndef SD3_SESSION_STEADY_H
#define SD3_SESSION_STEADY_H

#include "session/session.h"

enum {
    /* A look costs about an iteration, so short loops get none and unsteady ones few. */
    FIRST_STEADY_LOOK = 7,
    STEADY_LOOK_PERIOD = 64
};

static ALWAYS_INLINE bool may_be_steady(const struct detector *detector)
{
    return detector->iterations % STEADY_LOOK_PERIOD == FIRST_STEADY_LOOK;
}

/* While the detector does not rest: runs whole iterations, or none, and returns the next record. */
const uint64_t *sd3i_run_steady(sd3_session *session, const uint64_t *record, const uint64_t *end);

#endif
