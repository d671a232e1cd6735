/* regions_oracle.h - checks all that <sd3/regions.h> says against a history. */
#ifndef SD3_TESTS_REGIONS_ORACLE_H
#define SD3_TESTS_REGIONS_ORACLE_H

#include "support/history.h"

/* Each returns NULL, or the condition that failed. */
const char *check_loop_details(const struct history *history, const sd3_profile *profile);
const char *check_dependence_details(const struct history *history, const sd3_profile *profile);
const char *check_call_pairs(const struct history *history, const sd3_profile *profile);

/* For those. */
#define CHECK(condition)       \
    do {                       \
        if (!(condition))      \
            return #condition; \
    } while (0)

bool is_context_of(const sd3_profile *profile, uint32_t context, const struct path *path);

/* The entry for the context of this invocation, or NULL. */
const sd3_loop_context *context_of(const sd3_profile *profile, const struct span *invocation);

#endif
