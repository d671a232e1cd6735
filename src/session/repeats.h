/* repeats.h - a block of messages that happens many times, at the cost of two where it can. */
#ifndef SD3_SESSION_REPEATS_H
#define SD3_SESSION_REPEATS_H

#include "session/session.h"

/* The message has been validated, but not its block. */
sd3_status sd3i_submit_repeat(sd3_session *session, const sd3_repeat *repeat);

#endif
