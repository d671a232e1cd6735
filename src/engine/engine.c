#include "engine/engine.h"

#include <stdlib.h>

enum {
    MOST_WINDOW_PARTS = 16
};

sd3_status sd3i_engine_init(struct engine *engine, unsigned jobs)
{
    if (!sd3i_detector_init(&engine->detector))
        return SD3_E_MEMORY;
    return sd3i_router_init(&engine->router, jobs);
}

void sd3i_engine_destroy(struct engine *engine)
{
    sd3i_router_destroy(&engine->router);
    sd3i_detector_destroy(&engine->detector);
    free(engine->streams.items);
}

sd3_status sd3i_engine_apply(struct engine *engine, const sd3_event *event)
{
    struct detector *detector = &engine->detector;
    struct router *router = &engine->router;
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        if (engine_admit_sites(engine, event->id + 1))
            sd3i_detector_access(detector, router, event);
        break;
    case SD3_ITER:
        sd3i_detector_iter(detector, router);
        break;
    case SD3_BEGIN:
        detector_begin(detector, router, event->id);
        break;
    case SD3_END_LOOP:
        detector_end(detector, router);
        break;
    default:
        sd3i_detector_interrupt(detector, router);
        sd3i_router_free(router, event->kind == SD3_FREE ? OP_FREE : OP_FORGET,
                         range_of(event->address, event->size));
    }
    return router_status(router);
}

/* A window that slides by less than its width overlaps itself, and so is no stride. Its parts, each
   as wide as the step, are strides, and touch the same bytes. False if memory ran out. */
static bool add_stream(struct engine *engine, const sd3_stream *stream, uint64_t iterations)
{
    uint64_t most_parts = min_u64(iterations / SEGMENT_ITERATIONS, MOST_WINDOW_PARTS);
    uint64_t width = step_length(stream);
    if (width == 0 || (stream->size - 1) / width >= most_parts)
        width = stream->size;
    for (uint64_t offset = 0; offset < stream->size; offset += width) {
        sd3_stream part = *stream;
        part.address += offset;
        part.size = min_u64(width, stream->size - offset);
        if (!ARRAY_PUSH(engine->streams, (struct stream){part, NULL}))
            return false;
    }
    return true;
}

sd3_status sd3i_engine_iterate(struct engine *engine, const sd3_strided_loop *loop)
{
    engine->streams.count = 0;
    for (const sd3_stream *stream = loop->streams; stream < loop->streams + loop->stream_count;
         stream++)
        if (stream->size && (!engine_admit_sites(engine, stream->site + 1) ||
                             !add_stream(engine, stream, loop->iterations)))
            return SD3_E_MEMORY;

    /* The loop has just begun, so the detector holds nothing back. */
    engine->detector.expected = NULL;
    sd3i_analyze_segment(&engine->detector.segmenter, &engine->router, engine->streams.items,
                         engine->streams.count, loop->iterations);
    return router_status(&engine->router);
}

sd3_status sd3i_engine_collect(struct engine *engine, struct records *records)
{
    sd3i_detector_interrupt(&engine->detector, &engine->router);
    sd3i_points_flush(&engine->router.points);
    sd3i_pool_collect(engine->router.points.pool, records);
    sd3i_records_merge(records, &engine->router.runs.records);
    return router_status(&engine->router);
}

sd3_status sd3i_engine_statistics(struct engine *engine, sd3_statistics *statistics)
{
    const struct router *router = &engine->router;
    sd3i_detector_interrupt(&engine->detector, &engine->router);
    *statistics = (sd3_statistics){.strided_bytes = engine->detector.segmenter.strided_bytes,
                                   .runs = router->runs.count,
                                   .run_splits = router->runs.splits,
                                   .run_merges = router->runs.merges,
                                   .point_lines = router->points.line_count};
    return router_status(router);
}
