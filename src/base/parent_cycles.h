/* parent_cycles.h - a tracer, or an edit, can make a loop's text seem to hold itself. */
#ifndef SD3_BASE_PARENT_CYCLES_H
#define SD3_BASE_PARENT_CYCLES_H

#include <sd3/profile.h>

/*
 * Takes the parent from one loop of each cycle, and returns the last such loop, or NULL.
 *
 * `marks` is a zero for each loop. Each walk leaves its own number there, and stops at any mark.
 */
static inline const sd3_loop *cut_parent_cycles(sd3_profile *profile, uint32_t *marks)
{
    sd3_loop *cut = NULL;
    for (uint32_t walk = 1; walk <= profile->loop_count; walk++) {
        const sd3_loop *at = &profile->loops[walk - 1];
        while (at && !marks[at - profile->loops]) {
            marks[at - profile->loops] = walk;
            at = sd3_find_loop(profile, SD3_REF_ID(at->info.parent));
        }
        if (at && marks[at - profile->loops] == walk) {
            cut = (sd3_loop *)at;
            cut->info.parent = 0;
        }
    }
    return cut;
}

#endif
