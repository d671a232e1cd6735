#include "tools/mpi/transport.h"

#include "base/compiler.h"

#include <err.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum {
    LONGEST_MESSAGE = 1 << 30, /* MPI counts in an int. */
    SHORTEST_NAP = 10000,      /* In nanoseconds. */
    LONGEST_NAP = 5000000
};

/* MPI_Wait alone would spin, on a core that another rank may need. */
static void sleep_until_done(MPI_Request request)
{
    int is_done = 0;
    for (uint64_t nap = SHORTEST_NAP;; nap = min_u64(nap + nap / 4, LONGEST_NAP)) {
        MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
        if (is_done)
            return;
        nanosleep(&(struct timespec){.tv_nsec = (long)nap}, NULL);
    }
}

static void start(unsigned *rank, unsigned *count)
{
    int granted, own, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    *rank = (unsigned)own;
    *count = (unsigned)size;
}

/* The size goes first, and is not done until rank 0 is ready for the rest. */
static void send_bytes(const char *bytes, size_t size)
{
    uint64_t announced = size;
    MPI_Request request;
    MPI_Issend(&announced, 1, MPI_UINT64_T, 0, 0, MPI_COMM_WORLD, &request);
    sleep_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t done = 0; done < size; done += LONGEST_MESSAGE)
        MPI_Send(bytes + done, (int)min_u64(size - done, LONGEST_MESSAGE), MPI_BYTE, 0, 0,
                 MPI_COMM_WORLD);
}

static char *receive_bytes(unsigned rank, size_t *size)
{
    uint64_t announced = 0;
    MPI_Request request;
    MPI_Irecv(&announced, 1, MPI_UINT64_T, (int)rank, 0, MPI_COMM_WORLD, &request);
    sleep_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    *size = announced;
    char *bytes = calloc(*size + 1, 1);
    if (!bytes) {
        warnx("there is no memory for what rank %u found", rank);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    for (size_t done = 0; bytes && done < *size; done += LONGEST_MESSAGE)
        MPI_Recv(bytes + done, (int)min_u64(*size - done, LONGEST_MESSAGE), MPI_BYTE, (int)rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return bytes;
}

static bool holds_for_all(bool holds)
{
    int own = holds, all = 0;
    MPI_Request request;
    MPI_Iallreduce(&own, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD, &request);
    sleep_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return all;
}

static void finish(void)
{
    holds_for_all(true); /* MPI_Finalize would spin until the others came. */
    MPI_Finalize();
}

const struct transport sd3_transport_1 = {start, send_bytes, receive_bytes, holds_for_all, finish};
