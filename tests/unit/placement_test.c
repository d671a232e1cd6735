/* Workers get their own shares of the processors that the process was given, and no others. */
#include "resources/placement.h"
#include "unit.h"

#include <sd3/sd3.h>

#include <hwloc.h>
#include <sched.h>

enum {
    MOST_THREADS = 5
};

static void *wait_for_lock(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

static void find_shares(cpu_set_t *shares, unsigned count)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_t threads[MOST_THREADS];
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, wait_for_lock, &lock) == 0);
    sd3i_place_threads(threads, count);
    for (unsigned i = 0; i < count; i++)
        REQUIRE(pthread_getaffinity_np(threads[i], sizeof shares[i], &shares[i]) == 0);
    pthread_mutex_unlock(&lock);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void check_placement(unsigned count)
{
    cpu_set_t given, after, shares[MOST_THREADS], taken, common;
    REQUIRE(sched_getaffinity(0, sizeof given, &given) == 0);
    find_shares(shares, count);
    REQUIRE(sched_getaffinity(0, sizeof after, &after) == 0);
    assert_true(CPU_EQUAL(&given, &after));
    assert_int_equal(sd3_available_cores(), CPU_COUNT(&given));

    CPU_ZERO(&taken);
    for (unsigned i = 0; i < count; i++)
        CPU_OR(&taken, &taken, &shares[i]);
    CPU_AND(&common, &taken, &given);
    assert_true(CPU_EQUAL(&common, &taken));
    if (count == 1 && CPU_COUNT(&given) > 1)
        assert_true(CPU_COUNT(&taken) < CPU_COUNT(&given));
}

TEST(on_a_machine_of_many_packages)
{
    REQUIRE(setenv("HWLOC_SYNTHETIC", "package:16 core:32 pu:2", 1) == 0);
    REQUIRE(setenv("HWLOC_THISSYSTEM", "1", 1) == 0); /* Or binding does nothing. */
    check_placement(1);
    check_placement(MOST_THREADS);
    unsetenv("HWLOC_SYNTHETIC");
    unsetenv("HWLOC_THISSYSTEM");
}

/* Confines every thread, as taskset does: a sanitizer has one of its own. */
TEST(when_confined_to_one_processor)
{
    hwloc_topology_t topology;
    hwloc_cpuset_t given = hwloc_bitmap_alloc(), one = hwloc_bitmap_alloc();
    REQUIRE(given && one);
    REQUIRE(hwloc_topology_init(&topology) == 0);
    REQUIRE(hwloc_topology_load(topology) == 0);
    REQUIRE(hwloc_get_cpubind(topology, given, HWLOC_CPUBIND_PROCESS) == 0);
    hwloc_bitmap_only(one, hwloc_bitmap_last(given));
    REQUIRE(hwloc_set_cpubind(topology, one, HWLOC_CPUBIND_PROCESS) == 0);
    check_placement(MOST_THREADS);
    REQUIRE(hwloc_set_cpubind(topology, given, HWLOC_CPUBIND_PROCESS) == 0);
    hwloc_bitmap_free(given);
    hwloc_bitmap_free(one);
    hwloc_topology_destroy(topology);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_a_machine_of_many_packages),
                                       cmocka_unit_test(when_confined_to_one_processor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
