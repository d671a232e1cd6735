/* trace_input.h - the trace that sd3-replay reads, perhaps more than once. */
#ifndef SD3_TOOLS_TRACE_INPUT_H
#define SD3_TOOLS_TRACE_INPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* It must stay where it is while it is open. */
struct trace_input {
    FILE *stream;
    const char *name; /* For messages. */
    FILE *source;     /* The stream, or the pipe behind it. */
    off_t start;      /* -1 for a pipe. */
    int spool;        /* A nameless copy of what has come from the pipe, or -1. */
    int spool_error;  /* Why there is none after all. */
    off_t spooled;
    off_t position; /* In the copy. */
};

/* `path` may be "-". With `spools`, a pipe can be rewound too. False after complaining. */
bool trace_input_open(struct trace_input *input, const char *path, bool spools);
void trace_input_close(struct trace_input *input);

/* False, with errno set, if it cannot. That is ESPIPE for a pipe that is not spooled. */
bool trace_input_rewind(struct trace_input *input);

/* The fraction that has been read, or 0 if that is not known. */
double trace_input_progress(const struct trace_input *input);

#endif
