/*
 * tiles.h - cutting a grid at the edges of its boxes, and analyzing each piece as one.
 *
 * All bytes of a tile lie in the same boxes, so one rehearsal serves them. A tile of two dimensions
 * is one stride with wide elements; one of three is a stride for each plane.
 */
#ifndef SD3_ENGINE_TILES_H
#define SD3_ENGINE_TILES_H

#include "engine/affine/rehearsal.h"
#include "engine/routing/precedents.h"

/* All zero is ready for use. */
struct tiler {
    struct rehearsal rehearsal;
    struct precedents precedents;
    keyed_list boxes[MOST_AXES + 1]; /* Those that hold the tile so far, by axis. */
    keyed_list edges[MOST_AXES];
};

void sd3i_tiler_destroy(struct tiler *tiler);

/* False, with nothing done, if that would cost more than its `accesses` would as points. */
bool sd3i_analyze_tiles(struct tiler *tiler, struct fitter *fitter, struct router *router,
                        const struct grid *grid, uint64_t accesses);

#endif
