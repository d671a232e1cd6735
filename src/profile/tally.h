/*
 * tally.h - the part of a profile that needs no dependence analysis: names, trip counts, work and
 * hazards. It is kept once, in front of either engine.
 *
 * Events have been validated. Functions that return false have run out of memory.
 */
#ifndef SD3_PROFILE_TALLY_H
#define SD3_PROFILE_TALLY_H

#include "base/array.h"
#include "base/compiler.h"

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
bool sd3i_tally_hazard(struct tally *tally, sd3_hazard hazard);

bool sd3i_tally_name_site(struct tally *tally, uint32_t site, const sd3_site_info *info);
bool sd3i_tally_name_loop(struct tally *tally, uint32_t loop, const sd3_loop_info *info);
/* @retval SD3_E_LIMIT, SD3_E_MEMORY */
sd3_status sd3i_tally_scalar(struct tally *tally, uint32_t loop, const sd3_scalar_info *info);

static inline void tally_work(struct tally *tally, uint64_t units)
{
    tally->work += min_u64(units, ~tally->work);
}

/* Whether tally_begin may be called. If so, the loop's id and the depth are within their limits. */
static inline bool tally_has_room_to_begin(const struct tally *tally, uint32_t loop)
{
    return loop < min_u64(tally->loops.capacity, SD3_MAX_LOOPS) &&
           tally->stack.count < min_u64(tally->stack.capacity, SD3_MAX_DEPTH);
}

static inline void tally_begin(struct tally *tally, uint32_t loop)
{
    tally->stack.items[tally->stack.count++] = (struct invocation_tally){
        loop, tally->invocations++, tally->open_iterations, tally->work, tally->accesses};
    tally->loops.items[loop].open++;
}

/* Adds to `totals` what the open invocation at `level`, from 0, has done so far. */
static inline void tally_add_open(const struct tally *tally, size_t level, bool outermost,
                                  sd3_loop *totals)
{
    const struct invocation_tally *invocation = &tally->stack.items[level];
    bool innermost = level + 1 == tally->stack.count;
    uint64_t iterations = (innermost ? tally->open_iterations : invocation[1].open_iterations) -
                          invocation->open_iterations;

    totals->fewest_iterations =
        totals->invocations ? min_u64(totals->fewest_iterations, iterations) : iterations;
    totals->most_iterations = max_u64(totals->most_iterations, iterations);
    totals->iterations += iterations;
    totals->invocations++;
    if (outermost) {
        totals->work += tally->work - invocation->work;
        totals->accesses += tally->accesses - invocation->accesses;
    }
}

static inline void tally_end(struct tally *tally)
{
    size_t level = tally->stack.count - 1;
    struct loop_tally *loop = &tally->loops.items[tally->stack.items[level].loop];
    tally_add_open(tally, level, --loop->open == 0, &loop->totals);
    tally->open_iterations = tally->stack.items[level].open_iterations;
    tally->stack.count--;
}

#endif
