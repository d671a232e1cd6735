/* states_oracle.h - byte states by brute force: a table of every byte for each open invocation. */
#ifndef SD3_TESTS_STATES_ORACLE_H
#define SD3_TESTS_STATES_ORACLE_H

#include "support/harness.h"

#include <sd3/profile.h>

/* Site n is taken to access the variable of this name, which may be NULL. */
const char *states_oracle_variable(uint32_t site);

/* The footprints that one thread's events give, as `footprints_text` has them.
   The caller frees it. */
char *states_oracle_text(const sd3_event *events, size_t count);

/* Every footprint, a line each, in the profile's order. The caller frees it. */
char *footprints_text(const sd3_profile *profile);

#endif
