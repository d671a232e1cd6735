#include "measure.h"

#include "support/harness.h"
#include "support/profile_text.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_PROCESSES = 16,
    SAMPLE_MILLISECONDS = 4
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* False if the process has gone. */
static bool read_process_file(pid_t process, const char *name, char *text, size_t size)
{
    char path[100];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, process, name);
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The most that the process has had resident, or 0 if it has ended. */
static double peak_megabytes(pid_t process)
{
    char status[4096];
    const char *line = read_process_file(process, "status", status, sizeof status)
                           ? strstr(status, "VmHWM:")
                           : NULL;
    return line ? strtod(line + strlen("VmHWM:"), NULL) * 1024 / 1e6 : 0;
}

static void keep_best(struct measurement *best, struct measurement run)
{
    if (best->seconds == 0 || run.seconds < best->seconds)
        best->seconds = run.seconds;
    if (run.megabytes > best->megabytes)
        best->megabytes = run.megabytes;
    best->digest = run.digest;
}

static void await_success(pid_t process, const char *name)
{
    int status;
    REQUIRE(waitpid(process, &status, 0) == process);
    if (status != 0) {
        fprintf(stderr, "bench: %s failed, with wait status %#x\n", name, (unsigned)status);
        exit(EXIT_FAILURE);
    }
}

/* FNV-1a. */
static uint64_t digest_of(const sd3_profile *profile)
{
    char *text = profile_text(profile);
    uint64_t digest = UINT64_C(0xcbf29ce484222325);
    for (const char *at = text; *at; at++)
        digest = (digest ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    free(text);
    return digest;
}

/* The process ends right after this, so nothing is freed. */
static struct measurement run_session(sd3_engine engine, producer *produce, const void *input)
{
    double megabytes = peak_megabytes(getpid()), start = now();
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&(sd3_options){.engine = engine}, &session) == SD3_OK);
    produce(session, input);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    double seconds = now() - start;
    megabytes = peak_megabytes(getpid()) - megabytes;
    return (struct measurement){seconds, megabytes, digest_of(profile)};
}

struct measurement measure_session(sd3_engine engine, producer *produce, const void *input,
                                   int runs)
{
    struct measurement best = {0};
    struct measurement *run =
        mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(run != MAP_FAILED);
    /* Free pages that are still resident would be the engine's for nothing. */
    malloc_trim(0);
    while (runs--) {
        pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) {
            *run = run_session(engine, produce, input);
            _exit(EXIT_SUCCESS);
        }
        await_success(child, "a session");
        keep_best(&best, *run);
    }
    munmap(run, sizeof *run);
    return best;
}

struct family {
    pid_t ids[MOST_PROCESSES];
    double peaks[MOST_PROCESSES];
    size_t count;
};

/* The latest reading stands, since a child shows its parent's memory until it calls exec. */
static void sample(struct family *family, pid_t process)
{
    size_t at = 0;
    while (at < family->count && family->ids[at] != process)
        at++;
    REQUIRE(at < MOST_PROCESSES);
    family->count += at == family->count;
    family->ids[at] = process;
    double peak = peak_megabytes(process);
    if (peak > 0)
        family->peaks[at] = peak;

    char children[256];
    if (read_process_file(process, "children", children, sizeof children))
        for (char *next = children; *next > ' '; next += *next == ' ')
            sample(family, (pid_t)strtol(next, &next, 10));
}

static pid_t spawn_silently(const char *const *command)
{
    pid_t child;
    posix_spawn_file_actions_t actions;
    REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    REQUIRE(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
            0);
    REQUIRE(posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

static struct measurement run_command(const char *const *command)
{
    double start = now();
    pid_t child = spawn_silently(command);
    struct pollfd ended = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    REQUIRE(ended.fd >= 0);
    struct family family = {0};
    do
        sample(&family, child);
    while (poll(&ended, 1, SAMPLE_MILLISECONDS) <= 0);

    struct measurement run = {.seconds = now() - start};
    await_success(child, command[0]);
    close(ended.fd);
    for (size_t i = 0; i < family.count; i++)
        run.megabytes += family.peaks[i];
    return run;
}

struct measurement measure_command(const char *const *command, int runs)
{
    /* Without this file, children would go uncounted. */
    REQUIRE(access("/proc/thread-self/children", R_OK) == 0);
    struct measurement best = {0};
    while (runs--)
        keep_best(&best, run_command(command));
    return best;
}
