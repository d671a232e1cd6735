#include "process.h"

#include "support/harness.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_PROCESSES = 16,
    STATUS_BYTES = 4096
};

struct member {
    pid_t id;
    double peak;
    double shared; /* The part of the peak that is shared memory. */
};

struct family {
    struct member members[MOST_PROCESSES];
    size_t count;
};

static double read_clock(clockid_t clock)
{
    struct timespec time;
    REQUIRE(clock_gettime(clock, &time) == 0);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* The text is empty if the process has gone. */
static void read_process_file(pid_t process, const char *name, char *text, size_t size)
{
    char path[100];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, process, name);
    int file = open(path, O_RDONLY);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
}

static double field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? strtod(line + strlen(label), NULL) : 0;
}

static double megabytes_field(const char *status, const char *label)
{
    return field(status, label) * 1024 / 1e6;
}

double own_peak_megabytes(void)
{
    char status[STATUS_BYTES];
    read_process_file(getpid(), "status", status, sizeof status);
    return megabytes_field(status, "VmHWM:");
}

/* The latest peak stands, since a child shows its parent's memory until it calls exec. */
static void sample(struct family *family, pid_t process)
{
    size_t at = 0;
    while (at < family->count && family->members[at].id != process)
        at++;
    REQUIRE(at < MOST_PROCESSES);
    family->count += at == family->count;
    struct member *member = &family->members[at];
    member->id = process;

    char text[STATUS_BYTES];
    read_process_file(process, "status", text, sizeof text);
    double peak = megabytes_field(text, "VmHWM:");
    if (peak > 0)
        member->peak = peak;
    member->shared = fmax(member->shared, megabytes_field(text, "RssShmem:"));

    read_process_file(process, "children", text, sizeof text);
    for (char *next = text; *next > ' '; next += *next == ' ')
        sample(family, (pid_t)strtol(next, &next, 10));
}

static double total_megabytes(const struct family *family)
{
    double unshared = 0, shared = 0;
    for (size_t i = 0; i < family->count; i++) {
        unshared += family->members[i].peak - family->members[i].shared;
        shared = fmax(shared, family->members[i].shared);
    }
    return unshared + shared;
}

static pid_t spawn(const char *const *command, const char *output)
{
    pid_t child;
    posix_spawn_file_actions_t actions;
    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output,
                                             O_WRONLY | O_CREAT | O_TRUNC, 0600) == 0);
    int error = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    if (error)
        errx(EXIT_FAILURE, "cannot run %s: %s", command[0], strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

static pid_t spawn_on_one_core(const char *const *command, const char *output)
{
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    pid_t child = spawn(command, output);
    REQUIRE(sched_setaffinity(0, sizeof all, &all) == 0);
    return child;
}

/* A new thread inherits its maker's policy, so this waits for the first worker. */
static void put_leader_last(pid_t process)
{
    char status[STATUS_BYTES];
    read_process_file(process, "status", status, sizeof status);
    if (field(status, "Threads:") > 1)
        REQUIRE(sched_setscheduler(process, SCHED_IDLE, &(struct sched_param){0}) == 0);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

/* The process has ended. Its clocks can be read until it is reaped. */
static void reap(pid_t process, const char *const *command, struct usage *usage)
{
    clockid_t clock;
    REQUIRE(clock_getcpuclockid(process, &clock) == 0);
    usage->own_cpu_seconds = read_clock(clock);
    char nanoseconds[100];
    read_process_file(process, "schedstat", nanoseconds, sizeof nanoseconds);
    usage->leading_cpu_seconds = *nanoseconds ? strtod(nanoseconds, NULL) * 1e-9 : NAN;

    int status;
    struct rusage all;
    REQUIRE(wait4(process, &status, 0, &all) == process);
    usage->cpu_seconds = seconds_of(all.ru_utime) + seconds_of(all.ru_stime);
    if (status != 0) {
        for (; *command; command++)
            fprintf(stderr, "%s%c", *command, command[1] ? ' ' : '\n');
        errx(EXIT_FAILURE, "that command failed, with wait status %#x", (unsigned)status);
    }
}

struct usage run_command(const char *const *command, const char *output, enum scheduling scheduling)
{
    /* Without this file, children would go uncounted. */
    REQUIRE(access("/proc/thread-self/children", R_OK) == 0);
    bool leader_last = scheduling == SCHEDULE_LEADER_LAST;
    double start = now();
    pid_t child = leader_last ? spawn_on_one_core(command, output) : spawn(command, output);
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    REQUIRE(ended.fd >= 0);
    struct family family = {0};
    int milliseconds;
    do {
        sample(&family, child);
        if (leader_last)
            put_leader_last(child);
        milliseconds = now() - start < 0.05 ? 1 : 4;
    } while (poll(&ended, 1, milliseconds) <= 0);

    struct usage usage = {.seconds = now() - start, .megabytes = total_megabytes(&family)};
    for (size_t i = 0; i < family.count; i++)
        usage.largest_megabytes = fmax(usage.largest_megabytes, family.members[i].peak);
    close(ended.fd);
    reap(child, command, &usage);
    return usage;
}
