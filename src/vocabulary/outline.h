/* outline.h - what the block of a repeat does with loops, found without analyzing it. */
#ifndef SD3_VOCABULARY_OUTLINE_H
#define SD3_VOCABULARY_OUTLINE_H

#include "base/id_set.h"
#include "base/patterns.h"

/* Set `patterns`, which it borrows, and leave the rest zero. free(loops.items) releases it. */
struct outline {
    const struct patterns *patterns;
    id_set loops;        /* Those that the block begins. */
    size_t depth;        /* How many of them are open. */
    uint64_t iterations; /* Boundaries of the loop around the block; exact up to the limit. */
    bool has_prologue;   /* An event precedes the first of those. */
    bool has_gaps;
    /* It ends a loop that it did not begin, changes threads, or holds a declaration, a malformed
       message or a repeat that changes the depth. Nothing else is then known. */
    bool is_unruly;
};

/* An sd3_receiver for an outline. It fails if memory runs out, or an inner repeat's block does. */
sd3_status sd3i_outline_receive(void *target, const sd3_message *message);

/* Whether every time starts with the loops and names that the first had. */
static inline bool outline_is_closed(const struct outline *outline)
{
    return !outline->is_unruly && outline->depth == 0;
}

#endif
