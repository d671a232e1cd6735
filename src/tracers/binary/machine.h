/* machine.h - reads the stream of a process that runs under the Valgrind tool. */
#ifndef SD3_BINARY_MACHINE_H
#define SD3_BINARY_MACHINE_H

#include "tracers/reader/decoder.h"

struct machine_options {
    struct sink sink;
    bool unpacks;     /* The sink takes only plain events. */
    bool tells_calls; /* It has a use for SD3_CALL and SD3_RETURN. */
};

/* It takes its ids from the decoder's catalog, and keeps the decoder's current thread. NULL if
   memory ran out. */
struct machine *machine_create(struct machine_options options, struct decoder *decoder,
                               struct ring *ring);

/* NULL is fine. */
void machine_destroy(struct machine *machine);

/* As a machine_reader's `read`. */
enum read_status machine_read(void *context, const struct chunk *chunk);

#endif
