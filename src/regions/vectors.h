/* vectors.h - the distances between a past access and the present one. */
#ifndef SD3_REGIONS_VECTORS_H
#define SD3_REGIONS_VECTORS_H

#include "regions/readers.h"

/* The present access, as it meets one cell. */
struct sink {
    uint32_t site;
    uint32_t thread;
    uint64_t address;
    uint64_t witnesses; /* That the thread has given. */
};

/* Notes a dependence that the trail's holder carries. Witnesses come first to last, so call it by
   time, then by address, and for the latest source first. False if memory ran out. */
bool sd3i_note_crossing(struct findings *findings, const struct lineage *lineage,
                        const struct trail *trail, const struct reader *source,
                        sd3_dependence_type type, struct sink *sink);

#endif
