/* Ways for a plain program to end, or to start others. The first argument chooses one. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int cells[1000];

__attribute__((noinline)) void fill(void)
{
    for (int i = 0; i < 1000; i++)
        cells[i] = i;
}

static void fill_the_ring(void)
{
    for (int i = 0; i < 400; i++)
        fill();
}

static void *in_thread(void *unused)
{
    fill();
    return unused;
}

static void on_signal(int number)
{
    _exit(number);
}

static int recurse(int depth)
{
    volatile char page[1 << 16];
    page[0] = 1;
    return depth ? recurse(depth - 1) * page[0] : 0;
}

#define IS(name) (argc > 1 && strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    fill();
    if (IS("echo")) {
        printf("%c %s %s %d\n", getchar(), argv[0], argv[2], dup(0));
        return 7;
    }
    if (IS("crash"))
        *(volatile int *)8 = 0;
    if (IS("trap"))
        __builtin_trap();
    if (IS("killed")) {
        if (fork() == 0)
            return kill(getppid(), SIGKILL);
        sleep(60);
    }
    if (IS("terminated")) {
        pid_t analyzer = getppid();
        if (fork() == 0)
            return kill(analyzer, SIGTERM);
        sleep(60);
    }
    if (IS("_exit"))
        _exit(3);
    if (IS("exec"))
        execv(argv[2], argv + 2);
    if (IS("system"))
        return system(argv[2]) != 0;
    if (IS("fork")) {
        pid_t child = fork();
        if (child == 0)
            fill_the_ring();
        waitpid(child, NULL, 0);
        fill();
    }
    if (IS("orphan")) {
        kill(getppid(), SIGKILL);
        fill_the_ring();
        puts("done");
    }
    for (int i = 0; i < 3 && IS("threads"); i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, in_thread, NULL);
        pthread_join(thread, NULL);
    }
    for (int i = 2; i < argc && IS("load"); i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "run"))();
        dlclose(library);
    }
    if (IS("deep"))
        return recurse(400);
    if (IS("avx512")) {
        signal(SIGILL, on_signal);
        __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
    }
    return 0;
}
