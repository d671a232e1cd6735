/* loans.h - whether a callee only borrows the pointers that it is given. */
#ifndef SD3_BINARY_SOURCE_LOANS_H
#define SD3_BINARY_SOURCE_LOANS_H

#include "tracers/binary/source/study.h"

/* Of the call that ends a block. It neither keeps nor returns one, and does not lead back here. */
bool only_borrows(struct study *study, struct routines *routines, uint32_t block);

#endif
