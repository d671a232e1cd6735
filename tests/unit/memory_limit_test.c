/* The commands' default memory limit, with cgroups that are made of plain files. */
#include "support/harness.h"
#include "tools/memory_limit.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static uint64_t limit_with(const char *groups, const char *mounts)
{
    put("groups", groups);
    put("mounts", mounts);
    return cgroup_memory_limit("groups", "mounts");
}

static void the_least_limit_on_the_way_up_counts(void **state)
{
    (void)state;
    const char *mounts = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                         "30 22 0:26 / v2 rw,nosuid shared:4 - cgroup2 cgroup2 rw\n";
    REQUIRE(mkdir("v2", 0700) == 0 && mkdir("v2/jobs", 0700) == 0 && mkdir("v2/jobs/7", 0700) == 0);
    put("v2/jobs/7/memory.max", "max\n");
    assert_int_equal(limit_with("0::/jobs/7\n", mounts), UINT64_MAX);
    put("v2/jobs/memory.max", "5000\n");
    assert_int_equal(limit_with("0::/jobs/7\n", mounts), 5000);
    put("v2/jobs/7/memory.high", "4000\n");
    assert_int_equal(limit_with("0::/jobs/7\n", mounts), 4000);
    assert_int_equal(limit_with("0::/\n", mounts), UINT64_MAX);
    put("v2/memory.max", "3000\n");
    assert_int_equal(limit_with("0::/\n", mounts), 3000);
    assert_int_equal(limit_with("0::/jobs/7\n", mounts), 3000);
}

static void a_container_sees_part_of_a_v1_hierarchy(void **state)
{
    (void)state;
    const char *mounts = "33 32 0:30 / cpu rw - cgroup cgroup rw,cpu\n"
                         "36 32 0:33 /docker/a v1 rw - cgroup cgroup rw,blkio,memory\n";
    REQUIRE(mkdir("v1", 0700) == 0 && mkdir("v1/job", 0700) == 0 && mkdir("cpu", 0700) == 0);
    put("cpu/memory.limit_in_bytes", "1\n");
    put("v1/memory.limit_in_bytes", "9000\n");
    put("v1/job/memory.limit_in_bytes", "7000\n");
    assert_int_equal(limit_with("2:cpu:/\n4:blkio,memory:/docker/a/job\n0::/\n", mounts), 7000);
    assert_int_equal(limit_with("4:memory:/docker/a\n", mounts), 9000);
    assert_int_equal(limit_with("4:memory:/docker/ab/job\n", mounts), 9000);
    assert_int_equal(limit_with("2:cpu:/docker/a\n", mounts), UINT64_MAX);
}

static void odd_files_give_no_limit(void **state)
{
    (void)state;
    assert_int_equal(cgroup_memory_limit("absent", "absent"), UINT64_MAX);
    assert_int_equal(limit_with("\nmemory\n4:memory\n0::", " - cgroup2 \n\n"), UINT64_MAX);
}

static void the_default_leaves_room(void **state)
{
    (void)state;
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    assert_in_range(default_memory_limit(false), default_memory_limit(true), machine / 10 * 9);
    struct rlimit before;
    REQUIRE(getrlimit(RLIMIT_DATA, &before) == 0);
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){100 << 20, before.rlim_max}) == 0);
    uint64_t limit = default_memory_limit(false);
    REQUIRE(setrlimit(RLIMIT_DATA, &before) == 0);
    assert_in_range(limit, 1, 90 << 20);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/sd3-cgroups-XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_least_limit_on_the_way_up_counts),
                                       cmocka_unit_test(a_container_sees_part_of_a_v1_hierarchy),
                                       cmocka_unit_test(odd_files_give_no_limit),
                                       cmocka_unit_test(the_default_leaves_room)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    REQUIRE(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return failures;
}
