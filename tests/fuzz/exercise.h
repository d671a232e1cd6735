/* exercise.h - what the fuzz targets do with an input. A broken promise aborts. */
#ifndef SD3_TESTS_EXERCISE_H
#define SD3_TESTS_EXERCISE_H

#include "support/harness.h"

#include <sd3/profile.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What is read must be written, and read again; and what is analyzed must be reported. */
void exercise_trace(const uint8_t *data, size_t size);

/* Every format must be written, and the JSON must load back to itself. */
void exercise_profile(const sd3_profile *profile);

/* The caller closes it. */
FILE *stream_of(const void *data, size_t size);

/* The caller frees it. */
char *json_of(const sd3_profile *profile);

#endif
