/* bare_loops.h - strided loops with SD3_NO_LOOP, whose accesses belong to the loop around them. */
#ifndef SD3_SESSION_BARE_LOOPS_H
#define SD3_SESSION_BARE_LOOPS_H

#include "session/dispatch.h"

/* It has been validated. */
sd3_status sd3i_submit_bare_loop(sd3_session *session, const sd3_strided_loop *loop);

#endif
