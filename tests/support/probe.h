/* probe.h - a follower that keeps the events that reach it. It needs the static library. */
#ifndef SD3_TESTS_PROBE_H
#define SD3_TESTS_PROBE_H

#include "support/harness.h"

#include <sd3/sd3.h>

/* A session whose only follower is a probe. */
sd3_session *probed_session(sd3_options options);

/* Whether the probe has had just these events, but for thread events and how work is divided
   between neighbours. If not, it prints where they differ. */
bool probe_has_seen(sd3_session *session, const sd3_event *events, size_t count);

#endif
