/* paths.h - paths of calls. */
#ifndef SD3_REPORT_PATHS_H
#define SD3_REPORT_PATHS_H

#include "writing/phrases.h"

#include <sd3/regions.h>

#define WHOLE_PATH SIZE_MAX

/* The last call of a context, or NULL for context 0. */
const sd3_site *sd3i_last_call(const sd3_profile *profile, uint32_t context);

/* The last `length` calls of a context, the outermost first. */
const char *sd3i_phrase_path(struct phrases *phrases, const sd3_profile *profile, uint32_t context,
                             size_t length);

#endif
