/* ring_reader.h - the analyzer's end of the ring. Nothing that the program wrote is trusted. */
#ifndef SD3_READER_RING_READER_H
#define SD3_READER_RING_READER_H

#include "tracers/ring.h"

enum tool_state {
    TOOL_ABSENT,
    TOOL_EXPECTED,
    TOOL_DISMISSED
};

struct ring_reader {
    struct ring *ring;
    int file;
    uint32_t mode;
    enum tool_state tool;
    unsigned taken[RING_STREAMS]; /* Chunks so far. */
    char path[64];                /* The value for RING_VARIABLE. */
};

/* A private copy. A length above CHUNK_WORDS means that the ring was overwritten. */
struct chunk {
    size_t length;
    uint64_t words[CHUNK_WORDS + MAX_RECORD_WORDS]; /* With room for decoding to overshoot. */
};

/* False, with errno set, on failure. */
bool ring_reader_open(struct ring_reader *reader, uint32_t mode);

/* Opens MACHINE_STREAM. This thread stands for its writer, until it says that the
   tool has ended. */
void ring_reader_expect_tool(struct ring_reader *reader);
void ring_reader_end_tool(struct ring_reader *reader);

/* Lets the tool run on, and gives its stream to nobody. */
void ring_reader_dismiss_tool(struct ring_reader *reader);

/* No stream from this index on is open. */
size_t ring_reader_streams(const struct ring_reader *reader);

/* Takes the stream's next published chunk, if there is one. */
bool ring_reader_take(struct ring_reader *reader, size_t index, struct chunk *chunk);

/* Takes what a writer that has ended did not publish. Call it last. */
void ring_reader_take_rest(struct ring_reader *reader, size_t index, struct chunk *chunk);

/* Lets another thread have a stream whose writer has ended. */
void ring_reader_free_stream(struct ring_reader *reader, size_t index);

/* False if the program has overwritten what the two sides go by, so that events may be lost or a
   writer may wait for ever. It looks at every stream, so call it only now and then. */
bool ring_reader_is_intact(const struct ring_reader *reader);

/* Sleeps a while or until there is work, unless the doorbell has rung since it read `doorbell`. */
void ring_reader_wait(struct ring_reader *reader, unsigned doorbell);

/* Lets the program run on untraced. Call it once, on the thread that opened the ring. */
void ring_reader_abandon(struct ring_reader *reader);

#endif
