/*
 * gatherer.h - finds affine nests in the events, however they were submitted.
 *
 * It holds back whole invocations. A loop's first trip is written down, its second gives the steps,
 * and the rest are only compared. A loop that ends so becomes a part of the trip around it. That
 * finds what a compiler cannot: evenly spaced row pointers, nests across calls, triangles.
 *
 * A loop that fails at once is next tried with two iterations in each trip.
 *
 * At the first event that does not fit, all that is held is analyzed as far as it has come, and its
 * loops are left to the detector for more and more invocations between tries.
 */
#ifndef SD3_ENGINE_GATHERER_H
#define SD3_ENGINE_GATHERER_H

#include "engine/affine/affine.h"
#include "engine/routing/detector.h"

/* An open loop. Its events are followed by a slot for its SD3_END_LOOP,
   and then an inner loop's. */
struct gathering {
    uint32_t begin;
    uint32_t body;   /* The event after its SD3_ITER. */
    uint32_t middle; /* Its second SD3_ITER, or 0. */
    uint32_t end;
    uint32_t next;       /* From the second trip on, the event that is due; until then, `end`. */
    uint64_t boundaries; /* Trips begun. */
};

/* All zero but for the first, and those of `affine`, is ready for use. */
struct gatherer {
    /* It rests meanwhile, and its quick paths follow `predictions`: so they, and not the innermost
       gathering, know how far that has come. */
    struct detector *detector;
    unsigned depth; /* 0 while nothing is held. */
    struct gathering open[NEST_LEVELS];
    uint64_t slow_accesses; /* Those that no quick path took. */
    ARRAY_OF(sd3_nest_event) events;
    ARRAY_OF(struct prediction) predictions; /* By event. */
    struct affine affine;
};

void sd3i_gatherer_destroy(struct gatherer *gatherer);

void sd3i_gatherer_begin(struct gatherer *gatherer, uint32_t loop);

/* These need an open loop; an alloc or a free is an access. If they return false, nothing is held,
   and the event was not taken. */
bool sd3i_gatherer_access(struct gatherer *gatherer, const sd3_event *access);
bool sd3i_gatherer_iter(struct gatherer *gatherer);
bool sd3i_gatherer_end(struct gatherer *gatherer);

/* Takes a whole invocation, as in member.h, whether or not anything is held. */
void sd3i_gatherer_nest(struct gatherer *gatherer, const sd3_nest_event *events, size_t count,
                        unsigned depth);

/* Analyzes all that is held, and leaves its loops open for the detector. */
void sd3i_gatherer_release(struct gatherer *gatherer);

#endif
