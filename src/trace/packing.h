/*
 * packing.h - packed records as a binary trace stores them.
 *
 * A record is a head, which has its pattern's id and a width for each operand, and that many bytes
 * of each operand's delta. Heads repeat as the program's paths do, so zstd gets them apart.
 */
#ifndef SD3_TRACE_PACKING_H
#define SD3_TRACE_PACKING_H

#include "base/patterns.h"
#include "trace/failure.h"

enum {
    MOST_PACKED_WORDS = 8192, /* In one record of a trace. */
    MOST_HEAD_BYTES_PER_WORD = 6
};

struct operand {
    uint64_t value;
    uint64_t delta; /* Zigzag-coded. */
};

/* All zero has no pattern. */
struct packing {
    struct patterns patterns;
    ARRAY_OF(struct operand) operands; /* Of each pattern, as in its last record. */
};

/* Where the next head and the next delta are. */
struct packed_bytes {
    uint8_t *heads;
    uint8_t *deltas;
};

/* The message must be valid. */
bool sd3i_packing_declare(struct packing *packing, const sd3_message *message,
                          struct failure *failure);
void sd3i_packing_destroy(struct packing *packing);

/* Stores the records that patterns_accept takes, and returns their words. Follows them in `depth`.
   It may spoil 8 bytes past the last delta. */
size_t sd3i_pack(struct packing *packing, const uint64_t *words, size_t count, size_t *depth,
                 struct packed_bytes *out);

/* The reverse. False unless the bytes make exactly `count` words that patterns_accept takes. It may
   read 8 bytes a word past their end. */
bool sd3i_unpack(struct packing *packing, const uint8_t *heads, const uint8_t *deltas,
                 const uint8_t *end, uint64_t *words, size_t count, size_t *depth);

/* Writes out up to BATCH_EVENTS events, of the whole records from `*next` on, and moves past them.
   Returns their number, which is 0 at a record that is not whole. */
size_t sd3i_packing_expand(const struct packing *packing, const uint64_t **next,
                           const uint64_t *end, sd3_event *events);

#endif
