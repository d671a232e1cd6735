/* scratch.h - the directory in which the benchmark works, and the commands that it runs there. */
#ifndef SD3_BENCH_SCRATCH_H
#define SD3_BENCH_SCRATCH_H

#include "support/harness.h"

#define NATIVE "./native"
#define TRACED "./traced"
#define TRACE "trace.zst"
#define DISCARD "/dev/null"

extern const char sd3_run[], sd3_replay[], sd3_report[];

/* Makes a directory the current one. It is removed at exit. */
void enter_scratch(void);

/* To TRACE. */
void write_trace(const event_list *events);

bool same_contents(const char *path, const char *other_path);
double file_bytes(const char *path);

#endif
