/* gaps.h - what a session must forget when a thread has run unwatched. */
#ifndef SD3_SESSION_GAPS_H
#define SD3_SESSION_GAPS_H

#include "session/session.h"

/* Takes an SD3_GAP or SD3_ACCESS_GAP of a thread that has a lane. */
sd3_status sd3i_apply_gap(sd3_session *session, sd3_event_kind kind);

#endif
