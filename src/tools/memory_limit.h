/* memory_limit.h - how much memory a command may use, and whether it has used more. */
#ifndef SD3_TOOLS_MEMORY_LIMIT_H
#define SD3_TOOLS_MEMORY_LIMIT_H

#include <sd3/status.h>

#include <stdbool.h>
#include <stdint.h>

/* For a command with no --memory-limit. One that is `live` leaves room for the program. */
uint64_t default_memory_limit(bool is_live);

/* The least limit of this process's cgroup and those above it, v1 or v2, or UINT64_MAX. The paths
   are those of /proc/self/cgroup and /proc/self/mountinfo. */
uint64_t cgroup_memory_limit(const char *groups_path, const char *mounts_path);

/* As many of `jobs` as leave most of the limit to the analysis itself. */
unsigned jobs_within(uint64_t limit, unsigned jobs);

/* What a replay's session may take of the limit, now: the command needs the rest. */
uint64_t limit_for_replay_session(uint64_t limit, bool records);

/* Keeps malloc from wasting what the process is short of. `is_tight` costs it a little time. */
void tune_malloc(bool is_tight);

/* Words for SD3_E_MEMORY or SD3_E_MEMORY_LIMIT. */
sd3_problem describe_shortage(sd3_status status, uint64_t limit);

/* Watches the whole process, which holds more than its session. Set `limit`, and zero the rest. */
struct memory_watch {
    uint64_t limit;
    uint64_t calls;
    uint64_t next_look; /* In nanoseconds. */
};

/* It is cheap, and mostly says no without looking. */
bool memory_watch_is_over(struct memory_watch *watch);

#endif
