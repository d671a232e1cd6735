#include "resources/placement.h"

#include <sd3/sd3.h>

#include <hwloc.h>
#include <limits.h>
#include <sched.h>

unsigned sd3_available_cores(void)
{
    /* Room for more processors than Linux supports. */
    cpu_set_t sets[16];
    if (sched_getaffinity(0, sizeof sets, sets) != 0)
        return 1;
    return (unsigned)CPU_COUNT_S(sizeof sets, sets);
}

static void bind_threads(hwloc_topology_t topology, const pthread_t *threads, unsigned count)
{
    hwloc_cpuset_t shares[SD3_MAX_JOBS] = {0};
    hwloc_obj_t machine = hwloc_get_root_obj(topology);
    if (hwloc_distrib(topology, &machine, 1, shares, count + 1, INT_MAX, 0) == 0)
        for (unsigned i = 0; i < count; i++)
            if (shares[i + 1])
                hwloc_set_thread_cpubind(topology, threads[i], shares[i + 1], 0);
    for (unsigned i = 0; i <= count; i++)
        hwloc_bitmap_free(shares[i]);
}

void sd3i_place_threads(const pthread_t *threads, unsigned count)
{
    /* Without the first two, hwloc offers processors outside the set that `taskset` gave. */
    const unsigned long flags = HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING |
                                HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return;
    if (hwloc_topology_set_flags(topology, flags) == 0 && hwloc_topology_load(topology) == 0)
        bind_threads(topology, threads, count);
    hwloc_topology_destroy(topology);
}
