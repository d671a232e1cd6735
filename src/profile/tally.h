/*
 * tally.h - the part of a profile that needs no dependence analysis: names, trip counts, work and
 * hazards. It is kept once, in front of either engine.
 *
 * Events have been validated. Functions that return false have run out of memory.
 */
#ifndef SD3_PROFILE_TALLY_H
#define SD3_PROFILE_TALLY_H

#include "base/array.h"

#include <sd3/profile.h>

struct site_tally {
    sd3_site_info info;
    /* For each kind, `invocations` at the latest hazard: older open invocations have it already. */
    uint64_t hazard_time[SD3_HAZARD_LATE_FREE];
};

struct loop_tally {
    uint32_t open;   /* Invocations open now. */
    sd3_loop totals; /* Its info, and the counts of finished invocations. */
    ARRAY_OF(sd3_hazard) hazards;
    ARRAY_OF(sd3_scalar_info) scalars;
};

/* An open invocation, and the tally's counters when it began. */
struct invocation_tally {
    uint32_t loop;
    uint64_t invocations;
    uint64_t open_iterations;
    uint64_t work;
    uint64_t accesses;
};

/* All zero is an empty tally. The arrays that are indexed by id use only their capacity. */
struct tally {
    uint64_t accesses;
    uint64_t open_iterations; /* `iter` events of the open invocations. */
    uint64_t work;
    uint64_t invocations;
    ARRAY_OF(uint64_t) narrowest; /* By site; 0 before its first access. */
    ARRAY_OF(struct invocation_tally) stack;
    ARRAY_OF(struct site_tally) sites;
    ARRAY_OF(struct loop_tally) loops;
    bool cut_short;
};

void sd3i_tally_destroy(struct tally *tally);

bool sd3i_tally_accesses(struct tally *tally, uint32_t site, uint64_t size, uint64_t count);
bool sd3i_tally_begin(struct tally *tally, uint32_t loop);
void sd3i_tally_end(struct tally *tally);
bool sd3i_tally_hazard(struct tally *tally, sd3_hazard hazard);

bool sd3i_tally_name_site(struct tally *tally, uint32_t site, const sd3_site_info *info);
bool sd3i_tally_name_loop(struct tally *tally, uint32_t loop, const sd3_loop_info *info);
/* @retval SD3_E_LIMIT, SD3_E_MEMORY */
sd3_status sd3i_tally_scalar(struct tally *tally, uint32_t loop, const sd3_scalar_info *info);

/* Adds to `totals` what the open invocation at `level`, from 0, has done so far. */
void sd3i_tally_add_open(const struct tally *tally, size_t level, bool outermost, sd3_loop *totals);

#endif
