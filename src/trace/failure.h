/* failure.h - the first error of a reader or a writer. */
#ifndef SD3_TRACE_FAILURE_H
#define SD3_TRACE_FAILURE_H

#include <sd3/status.h>

#include <stdbool.h>
#include <stdint.h>

struct failure {
    sd3_status status;
    uint64_t line; /* Of a text trace, or 0. */
    char cause[512];
};

/* Keeps the error unless there is one already. Returns false, for `return sd3i_fail(...)`. */
__attribute__((format(printf, 3, 4))) bool sd3i_fail(struct failure *failure, sd3_status status,
                                                     const char *format, ...);

/* SD3_E_MEMORY. */
bool sd3i_fail_memory(struct failure *failure);

/* SD3_E_IO, in the words of errno. */
bool sd3i_fail_io(struct failure *failure);

#endif
