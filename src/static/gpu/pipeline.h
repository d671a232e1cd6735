/*
 * pipeline.h - the paper's GPU method: which copies and kernels run, and on which stream.
 *
 * The cells pass through the device in bands of rows. Bands take turns on two streams, so one is
 * copied while the next is computed. Nothing stays on the device after either call.
 */
#ifndef SD3_STATIC_PIPELINE_H
#define SD3_STATIC_PIPELINE_H

#include "static/gpu/device.h"
#include "static/solve/matrix.h"

/* A null device gives SD3_E_IO. */
sd3_status sd3i_pipeline_direct(const struct device *device, struct matrix *matrix);
sd3_status sd3i_pipeline_transitive(const struct device *device, struct matrix *matrix);

#endif
