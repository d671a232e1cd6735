#include "tools/memory_limit.h"

#include "base/compiler.h"
#include "base/process_memory.h"
#include "tools/launcher.h"

#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    PERCENT_ALONE = 80,
    PERCENT_BESIDE_PROGRAM = 60,
    /* A job has a queue, a chunk and a list of iterations of its own, and 8 MiB of stack. */
    BYTES_FOR_EACH_JOB = 16 << 20,
    READER_BYTES = 4 << 20,
    WRITER_BYTES = 6 << 20,
    LEAST_MAPPED_BYTES = 128 << 10,
    CALLS_BETWEEN_CLOCKS = 16,
    NANOSECONDS_BETWEEN_LOOKS = 10000000
};

/* UINT64_MAX if the file is missing, or says "max". */
static uint64_t read_limit(const char *folder, const char *name)
{
    char path[PATH_MAX], line[32] = "", *end;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path
                     ? fopen(path, "re")
                     : NULL;
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    uint64_t limit = strtoull(line, &end, 10);
    return end > line ? limit : UINT64_MAX;
}

/* The mount shows the hierarchy from `root` down. In a container, the group may be named from
   outside that; then the mount's own folder is the best guess. */
static uint64_t least_limit_above(const char *group, const char *root, const char *mount)
{
    size_t root_length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    bool is_inside = strncmp(group, root, root_length) == 0 && group[root_length] == '/';
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s", mount, is_inside ? group + root_length : "") >=
        (int)sizeof folder)
        return UINT64_MAX;
    static const char *const names[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    uint64_t least = UINT64_MAX;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + strlen(mount), '/')) {
        *end = '\0';
        for (size_t i = 0; i < COUNT_OF(names); i++)
            least = min_u64(least, read_limit(folder, names[i]));
    }
    return least;
}

static bool lists_memory(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ",\n"));)
        if (strcmp(name, "memory") == 0)
            return true;
    return false;
}

/* A line of mountinfo is "ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS". */
static uint64_t limit_of_group(const char *group, bool is_v2, const char *mounts_path)
{
    FILE *mounts = fopen(mounts_path, "re");
    if (!mounts)
        return UINT64_MAX;
    uint64_t least = UINT64_MAX;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, mounts) > 0;) {
        if (!strstr(line, is_v2 ? " - cgroup2 " : " - cgroup ") ||
            (!is_v2 && !lists_memory(strrchr(line, ' ') + 1)))
            continue;
        char *rest = line, *fields[5];
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = strsep(&rest, " ");
        if (rest)
            least = min_u64(least, least_limit_above(group, fields[3], fields[4]));
    }
    free(line);
    (void)fclose(mounts);
    return least;
}

/* A line of the groups is "ID:CONTROLLERS:GROUP", and v2 lists no controller. */
uint64_t cgroup_memory_limit(const char *groups_path, const char *mounts_path)
{
    FILE *groups = fopen(groups_path, "re");
    if (!groups)
        return UINT64_MAX;
    uint64_t least = UINT64_MAX;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, groups) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        bool is_v2 = group && !*controllers;
        if (is_v2 || (group && lists_memory(controllers)))
            least = min_u64(least, limit_of_group(group, is_v2, mounts_path));
    }
    free(line);
    (void)fclose(groups);
    return least;
}

/* What `ulimit -v` and `ulimit -d` leave. */
static uint64_t room_in_process(void)
{
    struct process_memory used = measure_process_memory();
    struct rlimit space = {RLIM_INFINITY}, data = {RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return min_u64(space.rlim_cur - min_u64(space.rlim_cur, used.address_space),
                   data.rlim_cur - min_u64(data.rlim_cur, used.data));
}

uint64_t default_memory_limit(bool is_live)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    uint64_t shared = min_u64(pages > 0 ? (uint64_t)pages * (uint64_t)getpagesize() : UINT64_MAX,
                              cgroup_memory_limit("/proc/self/cgroup", "/proc/self/mountinfo"));
    uint64_t share =
        shared / local_ranks() / 100 * (is_live ? PERCENT_BESIDE_PROGRAM : PERCENT_ALONE);
    /* To a session, 0 would be no limit. */
    return max_u64(min_u64(share, room_in_process() / 100 * PERCENT_ALONE), 1);
}

unsigned jobs_within(uint64_t limit, unsigned jobs)
{
    return (unsigned)min_u64(jobs, max_u64(limit / BYTES_FOR_EACH_JOB, 1));
}

/* A limit too small for the command itself cannot be kept, but need not be useless. */
uint64_t limit_for_replay_session(uint64_t limit, bool records)
{
    uint64_t own = measure_process_memory().resident + READER_BYTES + (records ? WRITER_BYTES : 0);
    return limit - min_u64(own, limit / 2);
}

void tune_malloc(bool is_tight)
{
    /* Left to itself it raises this threshold, and tables that grow leave holes in its heap. */
    if (is_tight)
        mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
    /* Each further arena would reserve 64 MiB of addresses. */
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

sd3_problem describe_shortage(sd3_status status, uint64_t limit)
{
    sd3_problem problem = {"the analysis ran out of memory"};
    if (status == SD3_E_MEMORY_LIMIT)
        (void)snprintf(problem.text, sizeof problem.text,
                       "the analysis reached its --memory-limit of %.4g MiB",
                       (double)limit / (1 << 20));
    return problem;
}

bool memory_watch_is_over(struct memory_watch *watch)
{
    struct timespec time;
    if (++watch->calls % CALLS_BETWEEN_CLOCKS || clock_gettime(CLOCK_MONOTONIC_COARSE, &time) != 0)
        return false;
    uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    if (now < watch->next_look)
        return false;
    watch->next_look = now + NANOSECONDS_BETWEEN_LOOKS;
    struct process_memory used = measure_process_memory();
    return used.resident - used.shared > watch->limit;
}
