// A parallel loop, then something that the first argument chooses.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    N = 1000,
    MORE_THAN_THE_RING = 2000
};
static int a[N];
static volatile sig_atomic_t ticks;

static void fill(void)
{
    for (int i = 0; i < N; i++)
        a[i * 7 % N] = i;
}

static void *churn(void *result)
{
    int *own = calloc(N, sizeof *own);
    for (int round = 0; round < MORE_THAN_THE_RING / 10; round++)
        for (int i = 0; i < N; i++)
            own[i * 7 % N] += round;
    free(own);
    return result;
}

static void tick(int number)
{
    (void)number;
    ticks++;
}

static void wait_to_be_terminated(pid_t analyzer)
{
    if (fork() == 0)
        _exit(kill(analyzer, SIGTERM));
    sleep(20);
}

static void end_in_loop(const char *how)
{
    for (int i = 0; i < N; i++) {
        if (i < 10)
            continue;
        if (!strcmp(how, "crash"))
            *(volatile int *)8 = 1;
        if (!strcmp(how, "_exit"))
            _exit(3);
        if (!strcmp(how, "killed"))
            raise(SIGKILL);
        if (!strcmp(how, "terminated"))
            wait_to_be_terminated(getppid());
    }
}

static int alongside(const char *how)
{
    pthread_t thread;
    int status = 0;
    if (!strcmp(how, "thread") && !pthread_create(&thread, NULL, churn, NULL))
        return pthread_join(thread, churn(NULL));
    if (!strcmp(how, "fork")) {
        pid_t child = fork();
        churn(NULL);
        if (child == 0)
            exit(0);
        waitpid(child, &status, 0);
    }
    if (!strcmp(how, "handler")) {
        signal(SIGALRM, tick);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
        while (ticks < 50)
            churn(NULL);
        status = signal(SIGALRM, SIG_IGN) != tick;
    }
    return status;
}

// Stops the analyzer, and kills it once the streams have had time to fill.
static void stall(pid_t analyzer)
{
    kill(analyzer, SIGSTOP);
    if (fork() == 0)
        _exit(usleep(200000) || kill(analyzer, SIGKILL));
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int errno_at_start = errno;
    fill();
    if (!strcmp(how, "exec"))
        execl(argv[0], argv[0], (char *)NULL);
    if (!strcmp(how, "_exit-outside"))
        _exit(0);
    if (!strcmp(how, "errno")) {
        errno = EDOM;
        for (int round = 0; round < MORE_THAN_THE_RING; round++)
            fill();
        return errno_at_start != 0 || errno != EDOM;
    }
    if (!strcmp(how, "orphan")) {
        kill(getppid(), SIGKILL);
        for (int round = 0; round < MORE_THAN_THE_RING; round++)
            fill();
    }
    if (!strcmp(how, "scribble")) {
        // As a wild pointer might: the next record is garbage.
        long **cursor;
        memcpy(&cursor, dlsym(RTLD_DEFAULT, "sd3rt_thread"), sizeof cursor);
        *(*cursor)++ = -1;
    }
    if (!strcmp(how, "echo"))
        putchar(getchar());
    if (argc > 3)
        stall(getppid());
    end_in_loop(how);
    int status = alongside(how);
    puts("done");
    return status ? status : argc > 2 ? atoi(argv[2]) : 0;
}
