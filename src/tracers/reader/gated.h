/* gated.h - the analyzer's side of the loops' gates. */
#ifndef SD3_READER_GATED_H
#define SD3_READER_GATED_H

#include "tracers/reader/catalog.h"
#include "tracers/ring.h"

#include <sd3/survey.h>

/* Says whether the run focuses on a loop. Set the first two, and leave the rest zero. */
struct chooser {
    bool (*is_chosen)(void *context, uint32_t loop);
    void *context;
    size_t segments_seen;
};

/* The loop that a gate's segment begins; none if it is no such segment. */
sd3_ref gated_loop(const struct catalog *catalog, uint64_t segment);

/* Tells a focused run of the chosen loops in the modules that have come since the last call. */
void choose_gates(struct chooser *chooser, const struct catalog *catalog, struct ring *ring);

/* Adds what a run that was surveyed has counted. */
enum read_status read_contexts(const struct catalog *catalog, const struct ring *ring,
                               sd3_survey *survey);

#endif
