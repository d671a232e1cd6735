/* nests.h - whole invocations, which have been validated, on their way to the tally and a lane. */
#ifndef SD3_SESSION_NESTS_H
#define SD3_SESSION_NESTS_H

#include "session/dispatch.h"

sd3_status sd3i_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop);
sd3_status sd3i_submit_nest(sd3_session *session, const sd3_nest *nest);

/* Takes a stream with no dependence on itself, and counts no loop for it. False, with nothing done,
   if it must go access by access. */
bool sd3i_submit_whole_stream(sd3_session *session, const sd3_stream *stream, uint64_t trips);

#endif
