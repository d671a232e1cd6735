/* decoder.h - from the ring's records to messages. */
#ifndef SD3_READER_DECODER_H
#define SD3_READER_DECODER_H

#include "tracers/reader/catalog.h"
#include "tracers/reader/ring_reader.h"

enum {
    BATCH_EVENTS = 1024
};

/* Set `sink` and leave the rest zero. */
struct decoder {
    struct sink sink;
    struct catalog catalog;
    ARRAY_OF(uint64_t) description; /* The part received so far. */
    int64_t depth;
    size_t batched;
    sd3_event batch[BATCH_EVENTS + 2 * MAX_SEGMENT_STEPS];
    struct chunk chunk;
};

/* Decodes `decoder->chunk`, spoiling it. The events before an invalid record are still sent. */
enum read_status decode_chunk(struct decoder *decoder);

void decoder_free(struct decoder *decoder);

#endif
