/* shards.h - joins the shards of a run as they come, so that few are held at once. */
#ifndef SD3_TOOLS_SHARDS_H
#define SD3_TOOLS_SHARDS_H

#include <sd3/profile.h>

/* Merges `part` into `*sum`, which may be NULL at first, and takes it. False, after complaining and
   with `*sum` destroyed and NULL, if they do not belong together. */
bool add_shards(sd3_profile **sum, const char *sum_name, sd3_profile *part, const char *name);

#endif
