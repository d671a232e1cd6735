/*
 * rehearsal.h - the history of one byte through a nest, standing for all that share its boxes.
 *
 * The accesses are applied to a run of their own, which starts with no past. That records the
 * dependences within the nest and leaves its effect. A loop that does not move is rehearsed for two
 * trips only: from the second on, all find the same past.
 */
#ifndef SD3_ENGINE_REHEARSAL_H
#define SD3_ENGINE_REHEARSAL_H

#include "engine/affine/grid.h"
#include "engine/routing/effect.h"

/* All zero is ready for use. */
struct rehearsal {
    struct effect effect; /* The result. */

    struct runs *runs;
    const struct grid *grid;
    const uint64_t *corner;
    struct run run;
    ARRAY_OF(struct probe) probes;
    ARRAY_OF(uint32_t) readers;
};

void sd3i_rehearsal_destroy(struct rehearsal *rehearsal);

/* Rehearses a tile that has `bytes` owned bytes, perhaps none. `corner` has the coordinates of one
   of its bytes. Reorders the boxes. */
void sd3i_rehearse(struct rehearsal *rehearsal, struct runs *runs, const struct grid *grid,
                   const uint64_t *corner, uint64_t bytes, struct keyed *boxes, size_t count);

#endif
