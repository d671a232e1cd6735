/* form.h - whether OpenMP can take a loop as it is written. When in doubt, it cannot. */
#ifndef SD3_BINARY_SOURCE_FORM_H
#define SD3_BINARY_SOURCE_FORM_H

#include "tracers/binary/source/study.h"

sd3_loop_form find_form(struct study *study, const struct loop_values *values, uint32_t loop);

/* These judge the text alone. Each returns the token that names the counter, or NO_INDEX. */
uint32_t canonical_for(const struct text *text, const struct statement *loop, uint32_t function);
uint32_t canonical_do(const struct text *text, const struct statement *loop, uint32_t function);

#endif
