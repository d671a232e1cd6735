/*
 * grid.h - finding the array that a family of accesses sweeps, and each one's box in it.
 *
 * The lengths of their steps are the grid's axes, longest first; the last axis counts bytes. The
 * origin is chosen so that no box runs over the end of a row, and so each byte has one set of
 * coordinates. A loop that does not fit is unrolled: its accesses get a box for each trip.
 *
 * If the family writes, each loop must also have one step for all of it. Then any two boxes keep
 * the same order and distance on all the bytes that they share.
 */
#ifndef SD3_ENGINE_GRID_H
#define SD3_ENGINE_GRID_H

#include "base/keyed.h"
#include "engine/affine/member.h"

#include <sd3/status.h>

enum {
    MOST_AXES = NEST_LEVELS + 1,
    /* What a level may have in place of an axis: */
    FIXED_TRIP = MOST_AXES, /* The box has one trip of it, or is not repeated. */
    EVERY_TRIP              /* All its trips touch the whole box. */
};

struct box {
    const struct member *member;
    uint64_t address;            /* The lowest. */
    uint8_t axes[NEST_LEVELS];   /* By level. */
    uint64_t trips[NEST_LEVELS]; /* For FIXED_TRIP, from 0. */
    uint64_t first[MOST_AXES];
    uint64_t count[MOST_AXES];
};

/* How a family uses a loop. */
struct loop_use {
    int64_t step;
    bool has_step;
    bool is_unrolled;
};

/* All zero is ready for use. */
struct grid {
    uint64_t origin;
    uint64_t steps[MOST_AXES];
    unsigned axis_count;
    ARRAY_OF(struct box) boxes;

    const sd3_nest_event *events;   /* The nest. */
    ARRAY_OF(struct loop_use) uses; /* By event; the caller makes room. */
    unsigned level;
};

/*
 * Lays out measured members that are neither ragged nor wild.
 *
 * @retval SD3_E_LIMIT  They do not fit in `most_boxes`.
 */
sd3_status sd3i_grid_lay_out(struct grid *grid, const struct keyed *family, size_t count,
                             size_t most_boxes);

#endif
