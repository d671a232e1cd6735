/* device.h - what the pipeline asks of a GPU. CUDA provides it, and so does the tests' emulator. */
#ifndef SD3_STATIC_DEVICE_H
#define SD3_STATIC_DEVICE_H

#include "static/gpu/kernels.h"

enum {
    STREAMS = 2
};

enum memory_kind {
    DEVICE_MEMORY,
    PINNED_MEMORY
};

struct stream;

/*
 * Copies and launches are queued: a stream runs them in order, at any time before `wait` returns.
 * A failure is SD3_E_MEMORY or SD3_E_IO.
 */
struct device {
    sd3_status (*open_stream)(struct stream **stream);
    sd3_status (*close_stream)(struct stream *stream);
    sd3_status (*allocate)(enum memory_kind kind, size_t size, void **memory);
    sd3_status (*release)(enum memory_kind kind, void *memory);
    sd3_status (*upload)(struct stream *stream, void *to, const void *from, size_t size);
    sd3_status (*download)(struct stream *stream, void *to, const void *from, size_t size);
    sd3_status (*launch)(struct stream *stream, const struct launch *launch);
    sd3_status (*wait)(struct stream *stream);
};

/* Null where sd3i_gpu_obstacle() is not. */
const struct device *sd3i_gpu_device(void);

#endif
