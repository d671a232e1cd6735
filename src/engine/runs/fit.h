/*
 * fit.h - cutting runs to fit new strides, so that each run is touched whole or not at all.
 *
 * Cutting changes no byte's past, so it may stop anywhere. It does when a stream would cost more as
 * runs than as points.
 */
#ifndef SD3_ENGINE_FIT_H
#define SD3_ENGINE_FIT_H

#include "engine/common/credit.h"
#include "engine/runs/cut.h"
#include "engine/runs/settle.h"

/* The accesses of one stream to bytes that the point table does not hold. */
struct sweep {
    struct stride stride;
    struct touch touch; /* All but its run. */
};

/* All zero is ready for use. */
struct fitter {
    ARRAY_OF(struct sweep) sweeps;  /* The input. Those of one stream are adjacent. */
    ARRAY_OF(struct touch) touches; /* The output. */

    size_t looked; /* The most runs whose extents one sweep met. */

    struct cut cut;
    ARRAY_OF(struct stride) bare; /* Parts of a sweep that no run covers. */
    uint64_t allowance;
    uint64_t loan; /* Credit that each stream may use beyond its own allowance. */
    uint64_t paid;
    uint64_t most_runs;
    bool changed;
};

void sd3i_fitter_destroy(struct fitter *fitter);

/* Returns NULL, with the touches made, or the sweep that proved too costly. */
const struct sweep *sd3i_fit_sweeps(struct fitter *fitter, struct runs *runs,
                                    struct credit *credit);

#endif
