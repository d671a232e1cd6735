/* partial.h - what a session that had to stop may still say. */
#ifndef SD3_TESTS_PARTIAL_H
#define SD3_TESTS_PARTIAL_H

#include "support/harness.h"

#include <sd3/profile.h>

/* It is incomplete, calls nothing parallel, and each of its records is part of the true one. */
static inline void require_true_part(const sd3_profile *part, const sd3_profile *whole)
{
    REQUIRE(!part->complete);
    for (size_t i = 0; i < part->loop_count; i++)
        REQUIRE(part->loops[i].verdict != SD3_PARALLEL);
    for (size_t i = 0; i < part->dependence_count; i++) {
        const sd3_dependence *found = &part->dependences[i];
        const sd3_dependence *truth = (found->carried ? sd3_find_carried : sd3_find_independent)(
            whole, found->loop, found->type, found->source, found->sink);
        REQUIRE(truth != NULL);
        REQUIRE(found->bytes > 0 && found->bytes <= truth->bytes);
        REQUIRE(truth->min_distance <= found->min_distance &&
                found->min_distance <= found->max_distance &&
                found->max_distance <= truth->max_distance);
    }
}

#endif
