/* remedies.h - the usual cure for each carried dependence that no clause removes. */
#ifndef SD3_ADVICE_REMEDIES_H
#define SD3_ADVICE_REMEDIES_H

#include "advice/evidence.h"

/* False if memory ran out. */
bool sd3i_suggest_remedies(const struct evidence *evidence);

#endif
