/* launch.h - chooses a program's tracer, and starts it, under the Valgrind tool if need be. */
#ifndef SD3_TOOLS_LAUNCH_H
#define SD3_TOOLS_LAUNCH_H

#include "tools/options.h"
#include "tracers/reader/ring_reader.h"

struct launch {
    char **arguments; /* The program's. */
    const char *path; /* Its file, or NULL. */
    bool is_shard;    /* Then its addresses must not depend on the environment. */
    bool uses_tool;
    bool may_yield; /* To code built with sd3-cc, if any turns up. */
    bool is_instrumented;
    char tool[PATH_MAX];
    const char *obstacle; /* Why the tool cannot run a program that seems to need it, or NULL. */
};

/* `path` is the program's file, or NULL. False, after complaining, if it cannot be traced. */
bool launch_choose(struct launch *launch, const struct options *options, const char *path);

/* As program_start. It tells the program, or the tool, where the ring is. */
int launch_start(const struct launch *launch, struct ring_reader *reader);

/* Once the program has ended: false, after complaining, if Valgrind could not run it. */
bool launch_has_worked(const struct launch *launch, const struct ring *ring);

/* Names the way out. */
void launch_complain_untraced(const struct launch *launch);

#endif
