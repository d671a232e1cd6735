/*
 * affine.h - analyzing a whole nest of loops at a cost that grows at most with its rows.
 *
 * Order matters only among accesses to a byte that the nest writes. So its accesses are divided
 * into families that share no such byte, and each is analyzed by itself: at once if it fits a grid,
 * and otherwise by running the outermost loop trip by trip, and trying again inside.
 */
#ifndef SD3_ENGINE_AFFINE_H
#define SD3_ENGINE_AFFINE_H

#include "engine/affine/tiles.h"
#include "engine/routing/segment.h"

/* All zero but for the first two is ready for use. */
struct affine {
    struct router *router;
    struct segmenter *segmenter;

    struct position position;
    bool is_plain; /* The invocation is too small for any inside it to be worth measuring. */
    ARRAY_OF(struct member) members;
    keyed_list pending[NEST_LEVELS]; /* The members that go trip by trip, in order, by level. */
    keyed_list by_address;
    ARRAY_OF(struct stream) streams;
    struct grid grid;
    struct tiler tiler;
};

void sd3i_affine_destroy(struct affine *affine);

/* Analyzes the invocation that `events` spell out, as in member.h.
   Returns its accesses, roughly. */
uint64_t sd3i_analyze_nest(struct affine *affine, const sd3_nest_event *events, size_t count,
                           const struct position *position);

/* Begins an invocation and analyzes as many trips as it says. The events lack its SD3_END_LOOP. */
void sd3i_analyze_open_nest(struct affine *affine, const sd3_nest_event *events, size_t count,
                            const struct position *position);

/* Analyzes an event that is not a loop's own, directly inside the loops of the position. */
void sd3i_analyze_nest_event(struct affine *affine, const sd3_nest_event *event,
                             const struct position *position);

#endif
