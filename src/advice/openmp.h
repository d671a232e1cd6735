/* openmp.h - whether the run bears out the pragmas that the program already has. */
#ifndef SD3_ADVICE_OPENMP_H
#define SD3_ADVICE_OPENMP_H

#include "advice/evidence.h"

/* Sets the profile's pragmas. Its loops have their verdicts. False if memory ran out. */
bool sd3i_check_pragmas(const struct evidence *evidence);

#endif
