/*
 * transport.h - the little that sd3-replay needs of MPI.
 *
 * It is a module, loaded only under a launcher, so that other runs neither need libmpi nor pay for
 * it. A failure of MPI ends the whole job. Every call sleeps while it waits for another rank.
 */
#ifndef SD3_TOOLS_MPI_TRANSPORT_H
#define SD3_TOOLS_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

#define TRANSPORT_FILE "sd3-mpi.so"
#define TRANSPORT_SYMBOL "sd3_transport_1"

struct transport {
    void (*start)(unsigned *rank, unsigned *count);
    /* To rank 0. */
    void (*send)(const char *bytes, size_t size);
    /* On rank 0. The caller frees the bytes, which a NUL follows. */
    char *(*receive)(unsigned rank, size_t *size);
    /* Every rank calls these. */
    bool (*holds_for_all)(bool holds);
    void (*finish)(void);
};

#endif
