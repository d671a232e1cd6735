/* demangle.h - symbols as their source spells them. */
#ifndef SD3_BINARY_SOURCE_DEMANGLE_H
#define SD3_BINARY_SOURCE_DEMANGLE_H

#include "tracers/binary/source/store.h"

/* Without parameters, template arguments, a version or the suffix of a compiler's clone. */
const char *demangle(struct source *source, const char *symbol);

#endif
