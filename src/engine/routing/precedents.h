/* precedents.h - applying an effect to one run, and cheaply to the others with the same past. */
#ifndef SD3_ENGINE_ROUTING_PRECEDENTS_H
#define SD3_ENGINE_ROUTING_PRECEDENTS_H

#include "engine/routing/effect.h"

/* What an effect did to one past, and so will do to every run that has it. */
struct precedent {
    struct visit writer;
    struct readers *readers;
    struct readers *new_readers;
    uint64_t bytes; /* Of the runs that followed it, whose dependences are not yet recorded. */
};

enum {
    MOST_PRECEDENTS = 16
};

struct precedents {
    size_t count; /* Ever; the oldest makes way. */
    struct precedent items[MOST_PRECEDENTS];
};

void sd3i_apply_to_run(struct runs *runs, struct run *run, const struct effect *effect);

/* Must follow the last use of an effect that has precedents. */
void sd3i_close_precedents(struct runs *runs, const struct effect *effect);

#endif
