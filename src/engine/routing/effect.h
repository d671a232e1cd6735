/*
 * effect.h - what a finished loop, or one access, does to the past of bytes that it treats alike.
 *
 * Seen from outside, all of a finished loop's accesses happened at one time, the present. So only
 * those up to its first write of a byte can meet the past, and only those from its last write on
 * are left behind.
 */
#ifndef SD3_ENGINE_ROUTING_EFFECT_H
#define SD3_ENGINE_ROUTING_EFFECT_H

#include "engine/routing/router.h"
#include "engine/runs/fit.h"

/* Reads that come before any write. */
struct probe {
    uint32_t site;
    uint64_t times;
};

struct effect {
    const struct probe *probes;
    size_t probe_count;
    /* What first ends the past: SD3_WRITE, SD3_ALLOC or SD3_FREE. SD3_READ if nothing does. */
    uint32_t ending;
    uint32_t first_writer; /* For SD3_WRITE. */
    uint32_t last_writer;  /* With any ending; NO_WRITER's site if the bytes are left with none. */
    const uint32_t *readers; /* Since the last write. */
    size_t reader_count;
    struct precedents *precedents; /* Optional: for an effect that will meet many runs. */
};

/* The open invocations must have nodes. */
void sd3i_apply_effect(struct fitter *fitter, struct router *router, const struct stride *stride,
                       const struct effect *effect);

/* Applies an access to the runs if it is wide, or else if there is credit for it. */
bool sd3i_try_access_as_run(struct fitter *fitter, struct router *router, const sd3_stream *access);

#endif
