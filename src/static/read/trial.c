#include "static/read/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The child's last byte. Its status cannot serve, as the host may reap or ignore children. */
static const char SURVIVED = '\0';

/* A child that uses no processor time for this long is taken to be stuck. */
enum {
    PATIENCE_MS = 2000
};

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) == 0 && limit.rlim_cur > most) {
        limit.rlim_cur = most;
        (void)setrlimit((unsigned)resource, &limit);
    }
}

static void limit_memory(size_t input_size)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (file >= 0 && read(file, pages, sizeof pages - 1) > 0)
        lower_limit(RLIMIT_AS, strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) +
                                   ((rlim_t)512 << 20) + (rlim_t)input_size * 256);
}

static void exit_at_once(void)
{
    _exit(1);
}

static _Noreturn void run_child(void (*job)(void *), void *context, size_t input_size, int output)
{
    /* None of the host's handlers should run, and no core should be dumped. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigset_t none;
    (void)sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)atexit(exit_at_once);
    (void)prctl(PR_SET_DUMPABLE, 0);
    limit_memory(input_size);
    lower_limit(RLIMIT_CPU, 20 + (input_size >> 18));
    (void)dup2(output, STDOUT_FILENO);
    (void)dup2(output, STDERR_FILENO);
    job(context);
    _exit(write(output, &SURVIVED, 1) != 1);
}

/* Waits until the child writes or ends. False if it is stuck. */
static bool await_child(pid_t child, int output)
{
    clockid_t clock;
    struct timespec used = {0}, before;
    do {
        struct pollfd wanted = {output, POLLIN};
        int ready;
        while ((ready = poll(&wanted, 1, PATIENCE_MS)) < 0 && errno == EINTR) {
        }
        before = used;
        if (ready || clock_getcpuclockid(child, &clock) || clock_gettime(clock, &used))
            return true;
    } while (used.tv_sec != before.tv_sec || used.tv_nsec != before.tv_nsec);
    return false;
}

bool sd3i_survives(void (*job)(void *), void *context, size_t input_size, char *last_words,
                   size_t room)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return true;
    pid_t child = fork();
    if (child == 0)
        run_child(job, context, input_size, ends[1]);
    (void)close(ends[1]);

    bool survived = child < 0;
    size_t length = 0;
    while (!survived) {
        if (!await_child(child, ends[0])) {
            (void)kill(child, SIGKILL);
            survived = true;
            break;
        }
        char byte;
        ssize_t got = read(ends[0], &byte, 1);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            break;
        survived = byte == SURVIVED;
        if (length + 1 < room)
            last_words[length++] = byte;
    }
    last_words[length] = '\0';
    last_words[strcspn(last_words, "\n")] = '\0';
    (void)close(ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return survived;
}
