/* rendering.h - a profile's report, as the command line asks for it. */
#ifndef SD3_TOOLS_RENDERING_H
#define SD3_TOOLS_RENDERING_H

#include "tools/options.h"
#include "tools/output.h"

bool wants_color(const struct view_options *view, FILE *stream);

/* False, with a message, if a --loop, --file or --function that filters the report matches nothing
   in the profile. */
bool filters_match(const struct options *options, const sd3_profile *profile);

/* Both put the output in its place, or say why not. The second follows any call that writes. */
bool render_profile(const struct options *options, const sd3_profile *profile,
                    struct output *output);
bool finish_report(sd3_status status, struct output *output);

#endif
