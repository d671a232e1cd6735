/*
 * binary.h - the layout of a binary trace, as docs/trace-format.md specifies it.
 *
 * A block stores each distinct (kind, id, size) once, as a shape. An event is then a 16-bit code
 * and the distance from its shape's last address, and decodes without a branch.
 */
#ifndef SD3_TRACE_BINARY_H
#define SD3_TRACE_BINARY_H

#include "trace/packing.h"
#include "trace/source.h"

#include <sd3/events.h>

#include <endian.h>
#include <string.h>

#define BINARY_MAGIC "\x89SD3\r\n\x1A\n"

enum column {
    COLUMN_SHAPES,
    COLUMN_RECORDS,
    COLUMN_CODES,
    COLUMN_DELTAS,
    COLUMN_COUNT
};

enum {
    BINARY_VERSION = 1,
    MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = MAGIC_BYTES + 4,
    CHECKSUM_BYTES = 8,
    BLOCK_HEADER_BYTES = CHECKSUM_BYTES + 4 * COLUMN_COUNT,
    MOST_BLOCK_BYTES = 2 << 20, /* Its header included. */
    CODE_BYTES = 2,
    WIDTH_BITS = 3, /* The low bits of a code; the rest is the index of a shape. */
    MOST_SHAPES = 1 << (8 * CODE_BYTES - WIDTH_BITS),
    FIRST_OPTIONAL_RECORD = 64 /* A reader skips the kinds from here on that it does not know. */
};

/* Kinds of record. The declarations between these have the kinds of their messages. */
enum {
    STORED_STRIDED_LOOP_BY_SHAPES = 1, /* No longer written. */
    STORED_NEST = 6,
    STORED_STRIDED_LOOP = 7,
    STORED_PATTERN = 8,
    STORED_PACKED = 9,
    STORED_BRACKET = 10,
    STORED_SOURCE = 80, /* These two are optional. */
    STORED_CODE
};

struct shape {
    uint32_t kind;
    uint32_t id;
    uint64_t address; /* Its last, or 0 at the start of a block. */
    uint64_t size;
    uint64_t delta; /* The last distance, zigzag-coded. Width 0 repeats it. */
};

static inline size_t bytes_of_width(unsigned width)
{
    return width + (width == 7);
}

static inline uint64_t zigzag(uint64_t value)
{
    return (value << 1) ^ -(value >> 63);
}

static inline uint64_t unzigzag(uint64_t value)
{
    return (value >> 1) ^ -(value & 1);
}

static inline uint64_t load_le(const void *bytes, size_t count)
{
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return le64toh(value);
}

static inline void store_le(void *bytes, uint64_t value, size_t count)
{
    value = htole64(value);
    memcpy(bytes, &value, count);
}

/* Seeding each block with the checksum before it reveals blocks that are lost or out of order. */
uint64_t sd3i_checksum(uint64_t seed, const void *bytes, size_t count);

/* NULL if memory ran out. */
struct decoder *sd3i_decoder_create(struct source *source, struct failure *failure);
void sd3i_decoder_destroy(struct decoder *decoder);

const struct patterns *sd3i_decoder_patterns(const struct decoder *decoder);

/* The one that it is reading, from 1. */
uint64_t sd3i_decoder_block(const struct decoder *decoder);

/* False at the end or on a failure. A failure may also come with the last good message. */
bool sd3i_decoder_next(struct decoder *decoder, bool keeps_packed, sd3_message *message);

/* NULL if memory ran out. */
struct encoder *sd3i_encoder_create(FILE *output, struct failure *failure);
void sd3i_encoder_destroy(struct encoder *encoder);

/* Stores the first few records, as sd3i_pack does. Returns their words, 0 if it takes none. */
size_t sd3i_encoder_put_packed(struct encoder *encoder, struct packing *packing,
                               const uint64_t *words, size_t count, size_t *depth);

/* The message must be valid, and not packed records. */
void sd3i_encoder_put(struct encoder *encoder, const sd3_message *message);
void sd3i_encoder_finish(struct encoder *encoder);

#endif
