/* reckoning.h - finding one block's records apart from the rest, so that it can
   stand for others. */
#ifndef SD3_ENGINE_COMMON_RECKONING_H
#define SD3_ENGINE_COMMON_RECKONING_H

#include "engine/common/records.h"

/* How a block's records join the rest. */
struct reckoning {
    uint64_t times;
    uint64_t skipped; /* Comes off each greater distance that `loop` carries. */
    uint32_t loop;
};

/* The records from before each reckoning that has not ended, latest first. NULL is none. */
struct aside;

/* Both show failure in `records->status`. */
void sd3i_start_reckoning(struct records *records, struct aside **aside);
void sd3i_end_reckoning(struct records *records, struct aside **aside, struct reckoning reckoning);

/* After an interruption: leaves the records that are known to be right, and no reckoning. */
void sd3i_salvage_records(struct records *records, struct aside **aside);

void sd3i_aside_destroy(struct aside *aside);

#endif
