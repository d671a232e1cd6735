/*
 * segment.h - analyzing many iterations of one body together.
 *
 * A segment is consecutive iterations of the innermost loop that each make the same accesses but
 * for their addresses. Order matters only among accesses to one byte, so its bytes are divided:
 * those in the point table get their accesses in order, and the rest are settled as runs.
 */
#ifndef SD3_ENGINE_ROUTING_SEGMENT_H
#define SD3_ENGINE_ROUTING_SEGMENT_H

#include "engine/routing/effect.h"

enum {
    /* Fewer iterations than this cost less one by one. */
    SEGMENT_ITERATIONS = 16,
    /* A longer segment is halved rather than let a few of its iterations make points of all. It
       must have no irregular stream. */
    LONG_SEGMENT = 4096
};

/* One position in the body. No access is empty or passes the end of the address space. */
struct stream {
    sd3_stream access;
    const uint64_t *addresses; /* Of each iteration, if they follow no stride; otherwise NULL. */
};

/* A stretch of iterations; `end` is not one of them. */
struct stretch {
    uint64_t first;
    uint64_t end;
};

struct stream_plan;

/* Memory that segments reuse. All zero is ready for use. */
struct segmenter {
    struct fitter fitter;
    ARRAY_OF(struct stream_plan) plans;
    ARRAY_OF(struct stretch) stretches;
    ARRAY_OF(const struct stream_plan *) active;
    uint64_t points_sent; /* Accesses of segments that went one by one, ever. */
};

void sd3i_segmenter_destroy(struct segmenter *segmenter);

/*
 * Analyzes the accesses of one or more iterations, and the boundaries between them. If there are
 * several, the first must have had no access before, and the last must get none after. The streams
 * may change meanwhile, but end as they were.
 */
void sd3i_analyze_segment(struct segmenter *segmenter, struct router *router,
                          struct stream *streams, size_t count, uint64_t iterations);

/* The same, access by access. It has no conditions. */
void sd3i_analyze_one_by_one(struct segmenter *segmenter, struct router *router,
                             const struct stream *streams, size_t count, uint64_t iterations);

static ALWAYS_INLINE void analyze_access(struct segmenter *segmenter, struct router *router,
                                         const sd3_stream *access)
{
    if (!points_try_access(&router->points, access->kind, access->site, access->address,
                           access->size) &&
        !sd3i_try_access_as_run(&segmenter->fitter, router, access))
        router_point(router, access->kind, access->site, access->address, access->size);
}

#endif
