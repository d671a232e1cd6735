/* assumptions.h - setting aside what the user has asked to leave out. */
#ifndef SD3_ADVICE_ASSUMPTIONS_H
#define SD3_ADVICE_ASSUMPTIONS_H

#include "advice/evidence.h"

/* Gives SD3_REMEDY_ASSUMED to the loop's obstacles that an assumption names. */
void sd3i_apply_assumptions(const struct evidence *evidence, sd3_loop *loop);

/* Whether an expression is the name, or leads from it: `*seed`, `counts[]` or `rng->state`. */
bool sd3i_starts_from(const char *expression, const char *name);

#endif
