/*
 * engine.h - the sd3 engine.
 *
 *     events -+-> gatherer -> nests -> effects -+-> router -+-> runs (interval tree, Dynamic-GCD)
 *             +-> detector -> segments ---------+           +-> pool -> shards of the point table
 *
 * Events have been validated and ranges are not empty. After an error the engine can only be
 * salvaged or destroyed.
 */
#ifndef SD3_ENGINE_ENGINE_H
#define SD3_ENGINE_ENGINE_H

#include "engine/affine/gatherer.h"
#include "engine/common/reckoning.h"

#include <sd3/sd3.h>

struct engine {
    struct router router;
    struct detector detector;
    struct gatherer gatherer;
    struct aside *aside; /* The runs'. */
};

/* The engine must be all zero before, and may be destroyed before or after, whatever the result. */
sd3_status sd3i_engine_init(struct engine *engine, unsigned jobs, struct share share);
void sd3i_engine_destroy(struct engine *engine);

/* Takes a read, write, iter, begin, end, alloc or free. */
sd3_status sd3i_engine_apply(struct engine *engine, const sd3_event *event);

/* Takes a whole invocation, as in member.h, that is `depth` loops deep. */
sd3_status sd3i_engine_nest(struct engine *engine, const sd3_nest_event *events, size_t count,
                            unsigned depth);

/* Passes so many empty iterations of the innermost loop. */
sd3_status sd3i_engine_skip(struct engine *engine, uint64_t iterations);

/* The records of the events between these two count as `reckoning` says. They may nest. */
sd3_status sd3i_engine_start_reckoning(struct engine *engine);
sd3_status sd3i_engine_end_reckoning(struct engine *engine, struct reckoning reckoning);

/* Makes the records of all events so far. More events may follow. */
sd3_status sd3i_engine_settle(struct engine *engine);

/* Settles what it can, frees the past and keeps the records that are right. No event may follow. */
void sd3i_engine_salvage(struct engine *engine);

/* After either of those, adds the records to `records`. */
void sd3i_engine_collect(const struct engine *engine, struct records *records);

sd3_status sd3i_engine_statistics(struct engine *engine, sd3_statistics *statistics);

/* Two cases of sd3i_engine_apply. */
static inline sd3_status engine_begin(struct engine *engine, uint32_t loop)
{
    if (LIKELY(engine->gatherer.depth == 0 && detector_pauses(&engine->detector, loop)))
        detector_begin(&engine->detector, &engine->router, loop);
    else
        sd3i_gatherer_begin(&engine->gatherer, loop);
    return router_status(&engine->router);
}

static inline sd3_status engine_end(struct engine *engine)
{
    if (LIKELY(engine->gatherer.depth == 0) ||
        (!sd3i_gatherer_end(&engine->gatherer) && !router_status(&engine->router)))
        detector_end(&engine->detector, &engine->router);
    return router_status(&engine->router);
}

/* Prepares for the sites below `limit`. False if memory ran out. */
static inline bool engine_admit_sites(struct engine *engine, size_t limit)
{
    if (LIKELY(limit <= engine->router.runs.kept_span.capacity))
        return true;
    sd3i_router_admit_sites(&engine->router, (uint32_t)limit);
    return !router_status(&engine->router);
}

static inline bool engine_expects_stride(const struct engine *engine)
{
    return engine->detector.expected;
}

/*
 * The common cases of sd3i_engine_apply, with no call. They return false, with nothing done, for
 * the rest. The site must have made an access before, but the range need not have been validated.
 */
static ALWAYS_INLINE bool engine_try_access(struct engine *engine, uint32_t site, uint32_t kind,
                                            uint64_t address, uint64_t size)
{
    if (engine->detector.expected)
        return detector_try_access(&engine->detector, site, kind, address, size);
    return points_try_access(&engine->router.points, kind, site, address, size);
}

static ALWAYS_INLINE bool engine_try_iter(struct engine *engine)
{
    if (engine->detector.expected)
        return detector_try_iter(&engine->detector);
    if (engine->detector.habit->rest == 0)
        return false;
    engine->detector.habit->rest--;
    router_iterate(&engine->router, 1);
    return true;
}

#endif
