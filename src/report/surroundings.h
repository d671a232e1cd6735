/* surroundings.h - the loops around one, in which its dependences have distance 0. */
#ifndef SD3_REPORT_SURROUNDINGS_H
#define SD3_REPORT_SURROUNDINGS_H

#include <sd3/nests.h>

struct surroundings {
    const sd3_loop *loops[SD3_MAX_OUTER_LEVELS]; /* Innermost first. */
    size_t count;
};

static inline const sd3_nest_legality *legality_of(const sd3_loop *loop)
{
    return loop && loop->detail ? loop->detail->legality : NULL;
}

/* The loop has its legality. */
static inline struct surroundings surroundings_of(const sd3_profile *profile, const sd3_loop *loop)
{
    struct surroundings around = {0};
    while (around.count < SD3_MAX_OUTER_LEVELS && legality_of(loop)->outer) {
        loop = sd3_find_loop(profile, SD3_REF_ID(legality_of(loop)->outer));
        around.loops[around.count++] = loop;
    }
    return around;
}

#endif
