/* kinds.h - classes of events. */
#ifndef SD3_BASE_KINDS_H
#define SD3_BASE_KINDS_H

#include <sd3/events.h>

#include <stdbool.h>

/* An annotation serves only sd3_options.nests. Neither the tally nor an engine sees one. */
static inline bool is_annotation(uint32_t kind)
{
    return kind >= SD3_INDEX && kind <= SD3_RETURN;
}

/* Whether the loops of a nest move its address. */
static inline bool takes_steps(uint32_t kind)
{
    return kind <= SD3_WRITE || kind == SD3_INDEX;
}

#endif
