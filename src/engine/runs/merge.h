/* merge.h - stride merging: neighbouring runs whose histories line up become one. */
#ifndef SD3_ENGINE_MERGE_H
#define SD3_ENGINE_MERGE_H

#include "engine/runs/settle.h"

/* Merges if the work done since the last merge has paid for it, and says whether it did. */
bool sd3i_merge_if_earned(struct runs *runs);

/* Takes the touches of one sweep, and the runs that it had to look at. Returns whether it is time
   to merge within its extent. */
bool sd3i_note_crossings(struct runs *runs, const struct touch *touches, size_t touched,
                         size_t looked);
void sd3i_merge_within(struct runs *runs, struct range extent);

/* Must precede new visits. Merges, and collects finished invocations, when either has grown enough
   to be worth it, and gives the open ones nodes. False after an error. */
bool sd3i_prepare_runs(struct runs *runs);

#endif
