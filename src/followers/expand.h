/* expand.h - gives a relay the plain events of messages that a session has accepted. */
#ifndef SD3_FOLLOWERS_EXPAND_H
#define SD3_FOLLOWERS_EXPAND_H

#include "base/patterns.h"
#include "followers/relay.h"

void sd3i_relay_nest(struct relay *relay, const sd3_nest *nest);
void sd3i_relay_bare_loop(struct relay *relay, const sd3_strided_loop *loop);
void sd3i_relay_packed(struct relay *relay, const struct patterns *patterns, const uint64_t *record,
                       const uint64_t *end);

/* The events of one record before its last `refused` ones. That counts no annotations. */
void sd3i_relay_part_of_record(struct relay *relay, const struct patterns *patterns,
                               const uint64_t *record, size_t refused);

#endif
