#include "tools/program.h"

#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static struct ring *_Atomic watched_ring;
static _Atomic pid_t running; /* 0 once it has been reaped. */
static atomic_int interruption;
static int wait_status;

const char *program_find(const char *name, char found[PATH_MAX])
{
    if (strchr(name, '/'))
        return name;
    for (const char *folder = getenv("PATH"); folder;) {
        int length = (int)strcspn(folder, ":");
        struct stat file;
        /* An empty entry is the current directory. */
        if (snprintf(found, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            access(found, X_OK) == 0 && stat(found, &file) == 0 && S_ISREG(file.st_mode))
            return found;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return NULL;
}

/* The terminal's signal may have ended the program before this process hears of it. */
static bool is_for_program(int number, pid_t program)
{
    siginfo_t end = {0};
    if (!program || waitid(P_PID, (id_t)program, &end, WEXITED | WNOHANG | WNOWAIT) != 0)
        return false;
    return !end.si_pid ||
           (end.si_code != CLD_EXITED && end.si_status == number && !interruption_was_heard());
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    pid_t program = running;
    bool asks_to_end = number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2;
    if (number == SIGCHLD) {
        ring_wake_analyzer(watched_ring);
    } else if (asks_to_end && is_for_program(number, program)) {
        interruption = number;
        interruption_overhear();
    } else if (asks_to_end) {
        interruption_hear(number);
    }
    /* The terminal signals the program by itself. */
    if (number != SIGCHLD && program && info->si_code != SI_KERNEL && info->si_pid != program)
        kill(program, number);
    errno = saved_errno;
}

/* The dispositions that sd3-run was given, even when it starts a second program. */
static const struct sigaction *watch_signals(void)
{
    static struct sigaction original[COUNT_OF(watched)];
    static bool is_watching;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(watched) && !is_watching; i++) {
        sigaction(watched[i], NULL, &original[i]);
        if (watched[i] == SIGCHLD || original[i].sa_handler != SIG_IGN)
            sigaction(watched[i], &action, NULL);
    }
    is_watching = true;
    return original;
}

static _Noreturn void become_program(char **arguments, char **environment,
                                     const struct sigaction *original, const sigset_t *mask,
                                     int error_pipe)
{
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaction(watched[i], &original[i], NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvpe(arguments[0], arguments, environment);
    int error = errno;
    _exit(write(error_pipe, &error, sizeof error) < 0 ? EXIT_OWN_FAILURE : EXIT_CANNOT_RUN);
}

/* Returns fork's errno, or 0. */
static int fork_program(char **arguments, char **environment, int error_pipe)
{
    sigset_t mask;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    const struct sigaction *original = watch_signals();
    pid_t child = fork();
    if (child == 0)
        become_program(arguments, environment, original, &mask, error_pipe);
    int error = child < 0 ? errno : 0;
    running = child < 0 ? 0 : child;
    sigdelset(&mask, SIGCHLD);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

int program_start(char **arguments, char **environment, struct ring *ring)
{
    int errors[2];
    watched_ring = ring;
    int error =
        pipe2(errors, O_CLOEXEC) == 0 ? fork_program(arguments, environment, errors[1]) : errno;
    if (error) {
        complain("cannot start a process: %s", strerror(error));
        return EXIT_OWN_FAILURE;
    }
    close(errors[1]);
    bool failed = read(errors[0], &error, sizeof error) == sizeof error;
    close(errors[0]);
    if (!failed)
        return 0;
    program_has_ended(true);
    complain("cannot run '%s': %s", arguments[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

bool program_has_ended(bool block)
{
    if (running && waitpid(running, &wait_status, block ? 0 : WNOHANG) != 0)
        running = 0;
    return !running;
}

int program_interruption(void)
{
    if (WIFSIGNALED(wait_status))
        return WTERMSIG(wait_status);
    return interruption ? interruption : interruption_signal();
}

int program_mimic_end(void)
{
    if (interruption_signal())
        return end_by_signal(interruption_signal());
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    /* A core file of this process would only replace the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    return end_by_signal(WTERMSIG(wait_status));
}
