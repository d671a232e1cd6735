/* source.h - the bytes of a trace, decompressed if they are in zstd frames. */
#ifndef SD3_TRACE_SOURCE_H
#define SD3_TRACE_SOURCE_H

#include "trace/failure.h"

#include <stdio.h>
#include <zstd.h>

enum {
    SOURCE_MOST_WANTED = (2 << 20) + 1,
    SOURCE_SLACK = (64 << 10) + 64 /* Readable bytes past `end`. The first of them is NUL. */
};

struct source {
    char *next; /* The unread bytes run from here to `end`. Consume them by advancing it. */
    char *end;
    bool exhausted;
    struct failure failure; /* Why it is exhausted, if not at a clean end. */

    FILE *input;
    char *buffer;
    bool sniffed;
    ZSTD_DCtx *zstd; /* NULL for plain input. */
    char *compressed;
    ZSTD_inBuffer unread;
    bool inside_frame;
};

/* False if memory ran out. Destroy the source either way. */
bool sd3i_source_init(struct source *source, FILE *input);
void sd3i_source_destroy(struct source *source);

/* Tries to have `count` unread bytes, which may move those already there. */
bool sd3i_source_want(struct source *source, size_t count);

static inline size_t source_available(const struct source *source)
{
    return (size_t)(source->end - source->next);
}

#endif
