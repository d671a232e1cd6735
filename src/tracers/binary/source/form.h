/* form.h - whether OpenMP can take a loop as it is written. When in doubt, it cannot. */
#ifndef SD3_BINARY_SOURCE_FORM_H
#define SD3_BINARY_SOURCE_FORM_H

#include "tracers/binary/source/study.h"

/* The token that names a loop's counter, if its text is canonical; or else NO_INDEX. */
uint32_t counter_token(const struct study *study, uint32_t loop);

/* The first token of the function whose text has a loop. */
uint32_t function_token(const struct loop_match *match);

bool heading_spells(const struct loop_match *match, const char *name);

/* The local that a name means at an instruction, or NULL. */
const struct local *visible_local(const struct study *study, uint32_t instruction,
                                  const char *name);

sd3_loop_form find_form(struct study *study, const struct loop_values *values, uint32_t loop);

/* These judge the text alone. Each returns the token that names the counter, or NO_INDEX. */
uint32_t canonical_for(const struct text *text, const struct statement *loop, uint32_t function);
uint32_t canonical_do(const struct text *text, const struct statement *loop, uint32_t function);

#endif
