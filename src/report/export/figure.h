/* figure.h - what a DOT report draws, and which loop's box holds each thing. */
#ifndef SD3_REPORT_EXPORT_FIGURE_H
#define SD3_REPORT_EXPORT_FIGURE_H

#include "base/array.h"
#include "report/formats.h"

enum {
    DEEPEST_BOX = 32 /* Loops further in are drawn side by side. */
};

/* Boxes and accesses are linked by one more than their place in the profile, or 0 for none. */
struct box {
    bool is_drawn;
    bool is_placed;
    uint32_t depth;
    uint32_t parent;
    uint32_t first_box;
    uint32_t next_box;
    uint32_t first_access;
    size_t left_out; /* Of the loop's own dependences. */
};

struct access {
    bool is_read;
    bool is_written; /* With neither, it is not drawn. */
    uint32_t box;
    uint32_t next;
};

struct figure {
    struct box *boxes;       /* The first is the whole figure. Then one for each loop. */
    struct access *accesses; /* The first is unused. Then one for each site. */
    ARRAY_OF(const sd3_dependence *) edges;
    bool is_abridged;
    size_t loops_left_out;
    size_t dependences_left_out;
};

/*
 * One loop or a function is drawn whole. Anything else is abridged if Graphviz would be slow with
 * it. False if memory ran out. The figure must be destroyed either way.
 */
bool sd3i_make_figure(const struct report *report, struct figure *figure);
void sd3i_destroy_figure(struct figure *figure);

static inline uint32_t box_of(const sd3_profile *profile, uint32_t loop)
{
    const sd3_loop *found = sd3_find_loop(profile, loop);
    return found ? (uint32_t)(found - profile->loops) + 1 : 0;
}

static inline uint32_t access_of(const sd3_profile *profile, uint32_t site)
{
    return (uint32_t)(sd3_find_site(profile, site) - profile->sites) + 1;
}

#endif
