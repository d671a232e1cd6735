/* sweep.h - reads the ring's streams in turn, each as a thread of the profile. */
#ifndef SD3_READER_SWEEP_H
#define SD3_READER_SWEEP_H

#include "tracers/reader/gated.h"
#include "tracers/reader/hold.h"

/* Reads a stream of machine code. A null chunk says that its process ended in good order. */
struct machine_reader {
    enum read_status (*read)(void *context, const struct chunk *chunk);
    void *context;
};

/* Set `reader` and the decoder's sink, and leave the rest zero. */
struct sweeper {
    struct ring_reader *reader;
    struct hold hold;
    struct decoder decoder;
    struct chooser chooser;        /* Only for a focused run. */
    struct machine_reader machine; /* If it is set, only MACHINE_STREAM is read. */
    struct position positions[RING_STREAMS];
    bool is_followed[RING_STREAMS];
    uint64_t checked_period; /* In which the ring was last found intact. */
    bool first_has_ended;    /* Thread 0 is kept until another program needs its id. */
};

/* Reads what each stream has published, and all of those that have ended. `is_last` ends them all.
   Notes in the ring's gaps those that did not end well. */
enum read_status sweep_streams(struct sweeper *sweeper, bool is_last);

void sweeper_free(struct sweeper *sweeper);

#endif
