/* exercise.h - what the fuzz targets do with an input. A broken promise aborts. */
#ifndef SD3_TESTS_EXERCISE_H
#define SD3_TESTS_EXERCISE_H

#include "support/harness.h"

#include <sd3/profile.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* What is read must be written, and read again; and what is analyzed must be reported, or agree
   with the baseline. */
void exercise_trace(const uint8_t *data, size_t size);

/* A report must be written, of it or of its merge with itself, and JSON must load back to itself.
   `choice` is any number, and picks which. */
void exercise_profile(const sd3_profile *profile, uint64_t choice);

/* A number that any change to the input changes. So one input can try one thing, and still be a
   file that the commands take. */
uint64_t choice_of(const uint8_t *data, size_t size);

/* Then nothing may depend on a clock or on threads. */
static inline bool must_be_repeatable(void)
{
    return getenv("SD3_FUZZ_REPEATABLE");
}

/* The caller closes it. */
FILE *stream_of(const void *data, size_t size);

/* As their JSON shows. */
void require_same_profile(const sd3_profile *expected, const sd3_profile *actual);

#endif
