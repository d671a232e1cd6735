/* launcher.h - what the environment says of an MPI launcher that started this command. */
#ifndef SD3_TOOLS_LAUNCHER_H
#define SD3_TOOLS_LAUNCHER_H

#include <stdbool.h>

struct launched {
    unsigned rank;
    unsigned count;  /* 1 without a launcher. */
    bool speaks_pmi; /* As MPICH's does. */
};

struct launched find_launcher(void);

/* The ranks on this machine, this one included. */
unsigned local_ranks(void);

/* Whether one of them has ended. False if that cannot be told, as under any launcher but MPICH's.
 */
bool local_rank_has_ended(void);

/* The cores that this process may use, less those that it should leave to the other ranks. */
unsigned cores_of_rank(void);

#endif
