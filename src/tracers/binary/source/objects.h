/*
 * objects.h - the variables in memory that a routine's loops could give to a clause.
 *
 * Each is watched, so the library sees every access to it, and gives no clause if one in the loop
 * is not known to follow its name. What must be certain here is only the converse.
 */
#ifndef SD3_BINARY_SOURCE_OBJECTS_H
#define SD3_BINARY_SOURCE_OBJECTS_H

#include "tracers/binary/source/study.h"

/* Whether one is the loop's counter. The routine's objects must have been asked for. */
bool counts_in_memory(const struct study *study, uint32_t loop);

#endif
