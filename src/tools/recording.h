/* recording.h - a trace that a command writes, for --record or --dump. */
#ifndef SD3_TOOLS_RECORDING_H
#define SD3_TOOLS_RECORDING_H

#include "tools/output.h"

#include <sd3/trace.h>

/* Without a writer it takes nothing. One that fails says why and is dropped, so that the analysis
   can go on and the run is not wasted. */
struct recording {
    struct output output;
    sd3_writer *writer;
    bool has_failed; /* Ever. */
};

/* Its output is open. */
sd3_status recording_start(struct recording *recording, sd3_trace_format format);
void recording_put(struct recording *recording, const sd3_message *message);

/* Ends the trace and puts it in its place. */
void recording_finish(struct recording *recording);

/* Frees it, and discards what has not been put in its place. It may then be opened again. */
void recording_drop(struct recording *recording);

#endif
