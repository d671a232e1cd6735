/* shapes.h - the SD3_RAN_ bits. Each function is about the innermost frame, a loop. */
#ifndef SD3_REGIONS_SHAPES_H
#define SD3_REGIONS_SHAPES_H

#include "regions/lineage.h"

/* False if memory ran out. */
bool sd3i_shape_begun(struct findings *findings, struct lineage *lineage);

/* Before the trip is counted. */
void sd3i_shape_iterate(struct findings *findings, struct lineage *lineage);

/* Before the frame closes. */
void sd3i_shape_end(struct findings *findings, struct lineage *lineage);

/* The frame may be any. */
static inline void note_shape(struct findings *findings, struct frame *frame, uint32_t bits)
{
    if (LIKELY(!(bits & ~frame->noted)))
        return;
    frame->noted |= bits;
    if (frame->loop)
        findings->loops.items[loop_of_code(frame->loop)].detail.ran |= bits;
}

#endif
