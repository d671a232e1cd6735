/* packed.h - runs packed records, with no events in between. */
#ifndef SD3_SESSION_PACKED_H
#define SD3_SESSION_PACKED_H

#include "session/session.h"

/* Returns the first record that patterns_accept refuses, or `end`, or after an error any. */
const uint64_t *sd3i_run_packed(sd3_session *session, const uint64_t *record, const uint64_t *end);

#endif
