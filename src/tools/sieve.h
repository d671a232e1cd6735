/* sieve.h - focuses a trace: what lies outside the chosen loops becomes gaps. */
#ifndef SD3_TOOLS_SIEVE_H
#define SD3_TOOLS_SIEVE_H

#include "tools/analysis.h"
#include "tools/focus.h"

struct outer_call {
    uint32_t site;
    size_t dropped_loops; /* Around it. */
    size_t same_site;     /* What `latest_calls` had for its site before it. */
};

struct sieved_thread {
    size_t depth; /* Open loops, from the outermost chosen one inwards. */
    bool is_in_gap;
    /* What is open outside the chosen loops. A call is passed on only once such a loop begins in
       it, and the first `told_calls` have been. */
    size_t dropped_loops;
    ARRAY_OF(struct outer_call) calls;
    size_t told_calls;
    ARRAY_OF(size_t) latest_calls; /* By site: 1 + the place of its latest open call, or 0. */
};

/* Set the first two, which it borrows, and leave the rest zero. */
struct sieve {
    struct focus *focus;
    struct analysis *analysis;
    ARRAY_OF(struct sieved_thread) threads; /* By id. */
    uint32_t thread;
    ARRAY_OF(bool) noted; /* By loop: it is known to have run unwatched. */
    ARRAY_OF(sd3_event) kept;
};

/* As analysis_apply, for a valid message. */
bool sieve_apply(struct sieve *sieve, const sd3_message *message);

void sieve_free(struct sieve *sieve);

#endif
