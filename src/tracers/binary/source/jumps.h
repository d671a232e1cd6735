/* jumps.h - whether a token of a loop's body starts a jump that may lead out of the loop. */
#ifndef SD3_BINARY_SOURCE_JUMPS_H
#define SD3_BINARY_SOURCE_JUMPS_H

#include "tracers/binary/source/text.h"

bool may_leave_c_loop(const struct text *text, const struct statement *loop, uint32_t token);
bool may_leave_fortran_loop(const struct text *text, const struct statement *loop, uint32_t token);

#endif
