/* machine.h - reads the stream of a process that runs under the Valgrind tool. */
#ifndef SD3_BINARY_MACHINE_H
#define SD3_BINARY_MACHINE_H

#include "tracers/reader/decoder.h"

struct machine_options {
    struct sink sink;
    bool unpacks;     /* The sink takes only plain events. */
    bool tells_calls; /* It has a use for SD3_CALL and SD3_RETURN. */
};

/* It shares ids and the current thread with the decoder, since the process may start programs that
   were built for tracing. NULL if memory ran out. */
struct machine *machine_create(struct machine_options options, struct decoder *decoder,
                               struct ring *ring);

/* NULL is fine. */
void machine_destroy(struct machine *machine);

enum read_status machine_read(struct machine *machine, const struct chunk *chunk);

/* After the last chunk of a process that ended in good order. */
enum read_status machine_exit(struct machine *machine);

#endif
