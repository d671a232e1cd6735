/* nests.h - from the record of a loop nest to a message. */
#ifndef SD3_READER_NESTS_H
#define SD3_READER_NESTS_H

#include "base/array.h"
#include "tracers/protocol.h"

/* A nest with fewer events costs less as those events than as a message of its own. */
enum {
    FEWEST_NEST_EVENTS = 40
};

/* All zero is a new one. */
struct nest_decoder {
    ARRAY_OF(sd3_nest_event) events;
    ARRAY_OF(sd3_stream) streams;
    ARRAY_OF(uint8_t) credit; /* By loop: how many more of its short nests stay whole. */
};

/* Whether a segment that starts with a STEP_NEST is laid out as protocol.h says. */
bool nest_is_well_formed(const struct described_step *steps, size_t count);

/*
 * Makes a strided loop or a nest, which lasts until the next call, or else events in `room`, which
 * holds FEWEST_NEST_EVENTS. The record's first word must have been cleared. False if memory ran
 * out.
 */
bool nest_decode(struct nest_decoder *decoder, const struct described_step *steps, size_t count,
                 const uint64_t *record, sd3_event *room, sd3_message *message);

void nest_decoder_free(struct nest_decoder *decoder);

#endif
