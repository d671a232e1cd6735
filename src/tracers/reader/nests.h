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

struct nest_record {
    /* From a STEP_NEST or STEP_BARE_LOOP, with no STEP_CALLER. */
    const struct described_step *steps;
    size_t count;
    const uint64_t *operands; /* The first is zero. */
    sd3_ref site;             /* If any, that of all a bare loop's accesses. */
};

/* Whether such steps are laid out as protocol.h says. */
bool nest_is_well_formed(const struct described_step *steps, size_t count);

/*
 * Makes a strided loop or a nest, which lasts until the next call, or else events in `room`, which
 * holds FEWEST_NEST_EVENTS. False if memory ran out.
 */
bool nest_decode(struct nest_decoder *decoder, const struct nest_record *record, sd3_event *room,
                 sd3_message *message);

void nest_decoder_free(struct nest_decoder *decoder);

#endif
