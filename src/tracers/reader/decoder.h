/* decoder.h - from the ring's records to messages. */
#ifndef SD3_READER_DECODER_H
#define SD3_READER_DECODER_H

#include "tracers/reader/modules.h"
#include "tracers/reader/nests.h"
#include "tracers/reader/ring_reader.h"

enum {
    BATCH_EVENTS = 1024
};

/* How far the decoding of one stream has got. */
struct position {
    uint32_t thread;
    int64_t depth;
    uint64_t words;           /* In the chunks so far. */
    uint64_t inherited_loops; /* Begun before a fork or in a gap. Their events are left out. */
    ARRAY_OF(uint64_t) description; /* The part received so far. */
    uint32_t first_segment;         /* Set by each whole description. */
};

/* Set `sink` and leave the rest zero. */
struct decoder {
    struct sink sink;
    struct catalog catalog;
    struct modules modules;
    struct nest_decoder nests;
    struct position *position;
    uint32_t thread;    /* As the sink has it. */
    uint32_t exit_site; /* An sd3_ref. */
    size_t batched;
    sd3_event batch[BATCH_EVENTS + 2 * MAX_SEGMENT_STEPS];
    struct chunk chunk;
};

/* The records from here on are of this stream. */
enum read_status decode_switch(struct decoder *decoder, struct position *position);

/* Sends the records from `*next` on, and moves it past them. If it `stops_at_openers`, only the
   first can be one. The events before an invalid record are still sent. */
enum read_status decode_records(struct decoder *decoder, uint64_t **next, const uint64_t *end,
                                bool stops_at_openers);

/* Closes the open loops of a thread that ended in good order, as early exits. */
enum read_status decode_exit(struct decoder *decoder, struct position *position);

enum read_status decode_thread_end(struct decoder *decoder, struct position *position);

void decoder_free(struct decoder *decoder);

#endif
