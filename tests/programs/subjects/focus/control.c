/* Starts and stops its own analysis. It is also C++. */
#include <sd3/control.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 40 };
static long out[N];
static pthread_barrier_t barrier;

static void set_up(void)
{
    for (int i = 0; i < N; i++)
        out[i] = i;
}

static void step(int by)
{
    for (int i = 0; i < N; i++)
        out[i] += by;
}

static void evolve(void)
{
    for (int time = 0; time < 1000; time++) {
        if (time == 600)
            SD3_START();
        if (time == 603)
            SD3_STOP();
        step(time);
    }
}

static void hides_a_dependence(void)
{
    SD3_START();
    for (int i = 1; i < N; i++) {
        SD3_STOP();
        out[i] += out[i - 1];
        SD3_START();
    }
    SD3_STOP();
}

static void born_before_start(void)
{
    long pair[2];
    pair[0] = 3;
    SD3_START();
    for (int i = 0; i < N; i++) {
        pair[1] = i;
        out[i] += pair[i % 2];
    }
    SD3_STOP();
}

static void in_thread(void)
{
    for (int i = 0; i < N; i++)
        out[i] ^= 1;
}

static void *work(void *unused)
{
    set_up();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    in_thread();
    return unused;
}

static void in_child(void)
{
    for (int i = 1; i < N; i++)
        out[i] += out[i - 1];
}

static void others_follow(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, work, NULL);
    pthread_barrier_wait(&barrier);
    SD3_START();
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    wait(NULL);
    SD3_STOP();
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1])
        SD3_STOP();
    set_up();
    evolve();
    hides_a_dependence();
    born_before_start();
    others_follow();
    printf("%ld\n", out[N - 1]);
    return 0;
}
