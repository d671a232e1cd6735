#include "tools/launcher.h"

#include "base/compiler.h"

#include <sd3/sd3.h>

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *rank;
    const char *count;
    bool speaks_pmi;
} launchers[] = {
    {"PMI_RANK", "PMI_SIZE", true},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", false},
};

static unsigned number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (unsigned)min_u64(strtoull(text, NULL, 10), INT_MAX) : 0;
}

struct launched find_launcher(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (getenv(launchers[i].rank) && number_in(launchers[i].count) > 1)
            return (struct launched){number_in(launchers[i].rank), number_in(launchers[i].count),
                                     launchers[i].speaks_pmi};
    return (struct launched){.count = 1};
}

unsigned local_ranks(void)
{
    uint64_t said = max_u64(number_in("MPI_LOCALNRANKS"), number_in("OMPI_COMM_WORLD_LOCAL_SIZE"));
    return (unsigned)max_u64(said, 1);
}

/* A launcher that binds its ranks has divided the cores already. */
static bool has_cores_of_its_own(void)
{
    cpu_set_t own, parents;
    return sched_getaffinity(0, sizeof own, &own) == 0 &&
           sched_getaffinity(getppid(), sizeof parents, &parents) == 0 &&
           CPU_COUNT(&own) < CPU_COUNT(&parents);
}

unsigned cores_of_rank(void)
{
    unsigned cores = sd3_available_cores(), ranks = local_ranks();
    return ranks == 1 || has_cores_of_its_own() ? cores : (unsigned)max_u64(cores / ranks, 1);
}
