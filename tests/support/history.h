/*
 * history.h - everything that one thread's events did, with nothing merged or dropped.
 *
 * It is the plain reading of <sd3/regions.h>: each access keeps its whole stack of loops and calls,
 * and each byte its last write and all reads since. An event's *time* is its place in the list.
 */
#ifndef SD3_TESTS_HISTORY_H
#define SD3_TESTS_HISTORY_H

#include "support/harness.h"

#include <sd3/regions.h>

enum {
    HISTORY_BYTES = 1 << 14 /* Addresses are below this. */
};
#define NEVER SIZE_MAX

struct path {
    struct path *parent;
    sd3_ref call;
    bool recursive;
};

/* An invocation of a loop or a call, or the whole run. */
struct span {
    enum {
        SPAN_RUN,
        SPAN_LOOP,
        SPAN_CALL
    } kind;
    uint32_t id;
    const struct scope *around;
    struct path *path; /* Of what it holds. */
    size_t start, end; /* The end is NEVER while it is open. */
    bool unwound;
    bool indexed;
    int64_t first_index, step;
    uint64_t iters;
};

/* A span, in one of its iterations if it is a loop. */
struct scope {
    struct span *span;
    uint64_t iters; /* Before it. */
};

enum meeting {
    MEETS_RAW = SD3_RAW,
    MEETS_WAR = SD3_WAR,
    MEETS_WAW = SD3_WAW,
    MEETS_FREE
};

/* One byte's dependence, or the free of a byte that was accessed. */
struct fact {
    enum meeting kind;
    size_t source, sink; /* Times. */
    uint64_t address;
};

struct history {
    const sd3_event *events;
    size_t count;
    const struct scope **scopes;     /* By time: where the event happened. */
    ARRAY_OF(struct span *) spans;   /* By start. */
    ARRAY_OF(struct path *) paths;   /* The first is empty. */
    ARRAY_OF(struct fact) facts;     /* By sink, then address, then the latest source first. */
    ARRAY_OF(struct scope *) opened; /* Every scope. */
};

/* The events are borrowed. */
struct history history_of(const sd3_event *events, size_t count);
void history_destroy(struct history *history);

int64_t index_of(const struct scope *scope);

/* The scope of the invocation that carries the fact, on its sink's side, or NULL. */
const struct scope *carrier_of(const struct history *history, const struct fact *fact);

/* The scope directly inside `span` on the way to `scope`, or NULL if `scope` is the span's own. */
const struct scope *scope_inside(const struct span *span, const struct scope *scope);

/* The span's scope that holds `scope`, or NULL. */
const struct scope *scope_of(const struct span *span, const struct scope *scope);

#endif
