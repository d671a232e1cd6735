/* status.h - what every call in libsd3 returns. */
#ifndef SD3_STATUS_H
#define SD3_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_API __attribute__((visibility("default")))

/**
 * Room for later fields, so that a struct keeps its size and programs need no recompiling. Leave it
 * zero, as an initializer does. Sessions and reports refuse options that use it. A struct without
 * it either never changes, or is only ever reached through a pointer from the library, and grows at
 * its end.
 */
#define SD3_ROOM(words) uint64_t reserved[words]

/** Errors are negative. The numbers never change. */
typedef enum sd3_status {
    SD3_OK = 0,
    SD3_END = 1,              /**< A trace has no more messages. */
    SD3_E_ARGUMENT = -1,      /**< A null pointer, or a value that the call does not define. */
    SD3_E_UNBALANCED = -2,    /**< `iter` or `end` outside every loop. */
    SD3_E_RANGE = -3,         /**< A range of bytes leaves the 64-bit address space. */
    SD3_E_LIMIT = -4,         /**< Input is past one of the SD3_MAX_ limits. */
    SD3_E_MEMORY = -5,        /**< Memory ran out. */
    SD3_E_THREAD = -6,        /**< A worker could not be started. */
    SD3_E_IO = -7,            /**< Reading or writing failed. */
    SD3_E_SYNTAX = -8,        /**< A line of a text trace cannot be read. */
    SD3_E_CORRUPT = -9,       /**< A binary trace or a saved profile failed validation. */
    SD3_E_TRUNCATED = -10,    /**< A trace stops early; the messages before that stand. */
    SD3_E_VERSION = -11,      /**< A trace or a profile is in a format newer than this library. */
    SD3_E_MISMATCH = -12,     /**< Profiles do not belong together. */
    SD3_E_MEMORY_LIMIT = -13, /**< The analysis needs more than sd3_options.memory_limit. */
    SD3_E_CANCELLED = -14     /**< sd3_cancel was called. */
} sd3_status;

/** The cause and place of an error, in words, from a call that has no object to keep them in. */
typedef struct sd3_problem {
    char text[1024];
} sd3_problem;

/** A short, static description of @p status. */
SD3_API const char *sd3_status_text(sd3_status status);

/** The library's version, as "major.minor.patch". */
SD3_API const char *sd3_version(void);

#ifdef __cplusplus
}
#endif

#endif
