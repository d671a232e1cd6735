/*
 * pairwise_cell.h - what a stretch of events did to one 8-byte word.
 *
 * A stretch shows two faces. Its sinks are the accesses that can still depend on something before
 * it: those up to each byte's first write, after which the byte is killed. Its sources are those
 * that something after it can depend on: each byte's last write and the reads since.
 */
#ifndef SD3_ENGINE_PAIRWISE_CELL_H
#define SD3_ENGINE_PAIRWISE_CELL_H

#include "engine/common/records.h"

enum mark_role {
    SINK_READ,
    SINK_WRITE,
    SINK_FREE,
    SOURCE_READ,
    SOURCE_WRITE
};

struct mark {
    uint64_t value; /* Of a sink, how many accesses; of a source, its latest iteration. */
    uint32_t site;
    uint8_t role;
    uint8_t bytes; /* One bit for each byte of the word. */
};

/* From sd3i_malloc. NULL is an empty cell. No two sources of one site and role share a byte. */
struct word_cell {
    uint32_t count;
    uint32_t capacity;
    struct mark marks[];
};

/* Where two stretches meet: the invocation that holds both, and the later one's iteration. */
struct seam {
    uint32_t loop;
    bool carried;
    uint64_t iteration;
    struct records *records;
};

/* Records the dependences of `later` on `*cell`, then extends `*cell` by it. False if memory ran
   out. */
bool sd3i_word_cell_extend(struct word_cell **cell, const struct mark *later, size_t later_count,
                           const struct seam *seam);

/* Dates every source to `iteration`. */
void sd3i_word_cell_stamp(struct word_cell *cell, uint64_t iteration);

/* Adds what `cell` says of `bytes` to the empty `*copy`. False if memory ran out. */
bool sd3i_word_cell_copy(struct word_cell **copy, const struct word_cell *cell, uint8_t bytes);

/* Forgets `bytes`, and frees the cell if nothing is left. */
void sd3i_word_cell_erase(struct word_cell **cell, uint8_t bytes);

#endif
