/* merge.h - stride merging: neighbouring runs whose histories line up become one. */
#ifndef SD3_ENGINE_MERGE_H
#define SD3_ENGINE_MERGE_H

#include "engine/runs/runs.h"

/* Merges if the work done since the last merge has paid for it, and says whether it did. */
bool sd3i_merge_if_earned(struct runs *runs);

/* Merges, and collects finished invocations, when either has grown enough to be worth it. */
void sd3i_tidy_runs(struct runs *runs);

#endif
