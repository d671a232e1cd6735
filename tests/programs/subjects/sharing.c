// Loops that may meet another thread.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

enum { N = 16 };
static int a[N], produced[N];
static volatile int scale = 2, ready[N];
static atomic_int level = 1;
static _Thread_local int never_set[2] = {3, 4}, total, slots[N];

static void alone(void)
{
    for (int i = 0; i < N; i++) // expect: parallel
        a[i] += scale + atomic_load_explicit(&level, memory_order_relaxed);
    for (int i = 0; i < N; i++) // expect: serial synchronizes=level
        a[i] += atomic_load_explicit(&level, memory_order_acquire);
    for (int i = 0; i < N; i++) // expect: serial synchronizes=fence
        atomic_thread_fence(memory_order_release);
    for (int i = 0; i < N; i++) // expect: parallel
        atomic_signal_fence(memory_order_seq_cst);
}

static void locks(void)
{
    pthread_mutex_t each[N];
    mtx_t lock;
    sem_t items;
    mtx_init(&lock, mtx_plain);
    sem_init(&items, 0, 0);
    for (int i = 0; i < N; i++) // expect: parallel
        pthread_mutex_init(&each[i], NULL);
    for (int i = 0; i < N; i++) // expect: serial synchronizes=pthread_mutex_trylock
        a[i] += pthread_mutex_trylock(&each[i]);
    for (int i = 0; i < N; i++) { // expect: serial synchronizes=mtx_lock
        mtx_lock(&lock);
        mtx_unlock(&lock);
    }
    for (int i = 0; i < N; i++) // expect: serial synchronizes=sem_post
        sem_post(&items);
}

static void thread_locals(void)
{
    for (int i = 0; i < N; i++) // expect: parallel
        a[i] += never_set[i % 2];
    for (int i = 0; i < N; i++) // expect: not-parallel
        total += a[i];
    for (int i = 0; i < N; i++) // expect: unknown thread-local=slots
        slots[i] = a[i];
    int *own = slots;
    for (int i = 0; i < N; i++) // expect: parallel
        own[i] += a[i];
}

static int produce(void *unused)
{
    for (int i = 0; i < N; i++) { // expect: serial synchronizes
        produced[i] = i;
        ready[i] = 1;
    }
    return unused != NULL;
}

int main(void)
{
    alone();
    locks();
    thread_locals();
    thrd_t producer;
    thrd_create(&producer, produce, NULL);
    thrd_join(producer, NULL);
    for (int i = 0; i < N; i++) { // expect: serial synchronizes
        while (!ready[i])
            continue;
        a[i] += produced[i];
    }
    for (int i = 0; i < N; i++) { // expect: parallel
        volatile int own = i;
        a[i] += own;
    }
    for (int i = 0; i < N; i++)
        printf("%d %d\n", a[i], slots[i]);
    return 0;
}
