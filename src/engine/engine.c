#include "engine/engine.h"

sd3_status sd3i_engine_init(struct engine *engine, unsigned jobs, struct share share)
{
    engine->gatherer.detector = &engine->detector;
    engine->gatherer.affine.router = &engine->router;
    engine->gatherer.affine.segmenter = &engine->detector.segmenter;
    if (!sd3i_detector_init(&engine->detector))
        return SD3_E_MEMORY;
    return sd3i_router_init(&engine->router, jobs, share);
}

void sd3i_engine_destroy(struct engine *engine)
{
    sd3i_router_destroy(&engine->router);
    sd3i_detector_destroy(&engine->detector);
    sd3i_gatherer_destroy(&engine->gatherer);
    sd3i_aside_destroy(engine->aside);
}

/* Analyzes all that is held back. False after an error. */
static bool interrupt(struct engine *engine)
{
    sd3i_gatherer_release(&engine->gatherer);
    sd3i_detector_interrupt(&engine->detector, &engine->router);
    return !router_status(&engine->router);
}

/* Also sends what was only counted, so that the events so far make all their records first. */
static bool drain(struct engine *engine)
{
    interrupt(engine);
    router_close_rereads(&engine->router, (struct range){0, UINT64_MAX});
    return !router_status(&engine->router);
}

sd3_status sd3i_engine_apply(struct engine *engine, const sd3_event *event)
{
    struct gatherer *gatherer = &engine->gatherer;
    struct router *router = &engine->router;
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        if (engine_admit_sites(engine, event->id + 1) &&
            !(gatherer->depth && sd3i_gatherer_access(gatherer, event)) && !router_status(router))
            sd3i_detector_access(&engine->detector, router, event);
        break;
    case SD3_ITER:
        if (!(gatherer->depth && sd3i_gatherer_iter(gatherer)) && !router_status(router))
            sd3i_detector_iter(&engine->detector, router);
        break;
    case SD3_BEGIN:
        return engine_begin(engine, event->id);
    case SD3_END_LOOP:
        return engine_end(engine);
    default:
        if (!(gatherer->depth && sd3i_gatherer_access(gatherer, event)) && interrupt(engine))
            sd3i_router_free(router, op_for_lifetime(event->kind),
                             range_of(event->address, event->size));
    }
    return router_status(router);
}

sd3_status sd3i_engine_nest(struct engine *engine, const sd3_nest_event *events, size_t count,
                            unsigned depth)
{
    sd3i_gatherer_nest(&engine->gatherer, events, count, depth);
    return router_status(&engine->router);
}

sd3_status sd3i_engine_skip(struct engine *engine, uint64_t iterations)
{
    if (drain(engine))
        router_iterate(&engine->router, iterations);
    return router_status(&engine->router);
}

sd3_status sd3i_engine_start_reckoning(struct engine *engine)
{
    if (drain(engine)) {
        sd3i_start_reckoning(&engine->router.runs.records, &engine->aside);
        points_broadcast(&engine->router.points, OP_START_RECKONING, 0);
    }
    return router_status(&engine->router);
}

sd3_status sd3i_engine_end_reckoning(struct engine *engine, struct reckoning reckoning)
{
    struct points *points = &engine->router.points;
    if (!drain(engine))
        return router_status(&engine->router);
    sd3i_end_reckoning(&engine->router.runs.records, &engine->aside, reckoning);
    for (unsigned shard = 0; shard < points->shard_count; shard++) {
        sd3i_points_send(
            points, shard,
            (struct op){.value = reckoning.skipped, .id = reckoning.loop, .kind = OP_ARGUMENTS});
        sd3i_points_send(points, shard,
                         (struct op){.value = reckoning.times, .kind = OP_END_RECKONING});
    }
    return router_status(&engine->router);
}

sd3_status sd3i_engine_settle(struct engine *engine)
{
    struct router *router = &engine->router;
    if (!router_status(router) && drain(engine))
        sd3i_points_flush(&router->points);
    return router_status(router) ? router_status(router) : sd3i_pool_finish(router->points.pool);
}

void sd3i_engine_salvage(struct engine *engine)
{
    struct router *router = &engine->router;
    sd3i_engine_settle(engine);
    sd3i_pool_salvage(router->points.pool);
    sd3i_slab_destroy(&router->points.slab);
    sd3i_runs_free_all(&router->runs);
    sd3i_salvage_records(&router->runs.records, &engine->aside);
}

void sd3i_engine_collect(const struct engine *engine, struct records *records)
{
    sd3i_pool_collect(engine->router.points.pool, records);
    sd3i_records_merge(records, &engine->router.runs.records);
}

sd3_status sd3i_engine_statistics(struct engine *engine, sd3_statistics *statistics)
{
    const struct router *router = &engine->router;
    interrupt(engine);
    *statistics = (sd3_statistics){.strided_bytes = router->strided_bytes,
                                   .runs = router->runs.count,
                                   .run_splits = router->runs.splits,
                                   .run_merges = router->runs.merges,
                                   .point_lines = router->points.line_count};
    return router_status(router);
}
