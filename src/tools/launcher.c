#include "tools/launcher.h"

#include "base/compiler.h"

#include <sd3/sd3.h>

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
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

/* The process that started this machine's ranks is at the other end of their sockets. Or 0. */
static long find_proxy(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    bool is_known = getenv("PMI_FD") && getsockopt((int)number_in("PMI_FD"), SOL_SOCKET,
                                                   SO_PEERCRED, &peer, &size) == 0;
    return is_known ? peer.pid : 0;
}

/* The kernel adds a child's page faults to its parent's when that has waited for it. */
static bool has_lost_child(long process)
{
    enum {
        FIELDS_FROM_NAME_TO_CHILD_FAULTS = 9
    };
    char path[64], line[256] = "";
    (void)snprintf(path, sizeof path, "/proc/%ld/stat", process);
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    const char *field = strrchr(line, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_CHILD_FAULTS; i++)
        field = strchr(field + 1, ' ');
    return field && strtoull(field, NULL, 10) > 0;
}

/* UINT_MAX if /proc does not say. */
static unsigned count_children(long process)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%ld/task/%ld/children", process, process);
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT_MAX;
    unsigned count = 0;
    for (int letter; (letter = getc(file)) != EOF;)
        count += letter == ' ';
    (void)fclose(file);
    return count;
}

/* Too few children alone might mean that the proxy is still starting them. */
bool local_rank_has_ended(void)
{
    long proxy = find_proxy();
    return has_lost_child(proxy) && count_children(proxy) < number_in("MPI_LOCALNRANKS");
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
