// Threads and child processes, in the way that the first argument chooses.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 100, WORKERS = 4, SHORT_THREADS = 3000, MOST_THREADS = 2100, MORE_THAN_A_STREAM = 1500 };
static int rows[WORKERS][N];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static void *fill(void *row)
{
    for (int i = 0; i < N; i++)
        ((int *)row)[i * 7 % N] = i;
    return NULL;
}

static void *scan(void *row)
{
    for (int i = 1; i < N; i++)
        ((int *)row)[i] += ((int *)row)[i - 1] % 3;
    return NULL;
}

static void *repeat(void *row)
{
    for (int round = 0; round < MORE_THAN_A_STREAM; round++)
        fill(row);
    return scan(row);
}

static void *block(void *unused)
{
    for (int i = 0; i < N; i++) {
        if (i == 5)
            pthread_barrier_wait(&barrier);
        if (i == 5)
            pthread_mutex_lock(&lock);
    }
    return unused;
}

static void *leave(void *row)
{
    for (int i = 0; i < N; i++)
        if (i == 5)
            pthread_exit(fill(row));
    return NULL;
}

static void *meet(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void start(pthread_t *threads, int count, void *(*body)(void *))
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, body, rows[i % WORKERS]))
            exit(2);
}

static void run(int count, void *(*body)(void *))
{
    static pthread_t threads[MOST_THREADS];
    start(threads, count, body);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void run_many(void)
{
    for (int i = 0; i < SHORT_THREADS / WORKERS; i++)
        run(WORKERS, fill);
}

static void spawn(void)
{
    for (int i = 0; i < WORKERS; i++)
        if (fork() == 0) {
            repeat(rows[0]);
            _exit(0);
        }
}

static void launch(const char *program)
{
    for (int i = 0; i < WORKERS; i++)
        if (vfork() == 0) {
            execl(program, program, "leave", (char *)NULL);
            _exit(1);
        }
}

// Each child goes on with the loop that it was born in.
static int multiply(void)
{
    int is_child = 0;
    for (int i = 0; i < 2; i++)
        is_child |= fork() == 0;
    return is_child;
}

static void *peek(void *value)
{
    return rows[0] + *(int *)value;
}

static void hand_over(void)
{
    pthread_t thread;
    int last;
    for (int i = 0; i < N; i++) {
        last = i;
        rows[0][i] = last;
    }
    pthread_create(&thread, NULL, peek, &last);
    pthread_join(thread, NULL);
}

// The parent makes the variable too, and gives it a value that only the child reads.
static void inherit(void)
{
    int pair[2] = {0, 7};
    if (fork() == 0)
        for (int i = 0; i < N; i++) {
            pair[0] = i;
            rows[0][i] = pair[0] + pair[1];
        }
}

static void reap(void)
{
    while (wait(NULL) > 0)
        continue;
}

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    pthread_t thread;
    if (!strcmp(how, "workers"))
        run(WORKERS, repeat);
    if (!strcmp(how, "many"))
        run_many();
    if (!strcmp(how, "leave"))
        run(WORKERS, leave);
    if (!strcmp(how, "crowd")) {
        pthread_barrier_init(&barrier, NULL, MOST_THREADS);
        run(MOST_THREADS, meet);
    }
    if (!strcmp(how, "blocked")) {
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_mutex_lock(&lock);
        start(&thread, 1, block);
        pthread_barrier_wait(&barrier);
        repeat(rows[0]);
    }
    if (!strcmp(how, "main-leaves")) {
        start(&thread, 1, repeat);
        pthread_exit(NULL);
    }
    if (!strcmp(how, "hand-over"))
        hand_over();
    if (!strcmp(how, "inherit"))
        inherit();
    if (!strcmp(how, "vfork"))
        launch(argv[0]);
    if (!strcmp(how, "children"))
        spawn();
    if (!strcmp(how, "grandchildren"))
        fill(rows[multiply()]);
    if (!strcmp(how, "child-killed") && fork() == 0)
        raise(fill(rows[0]) ? 0 : SIGKILL);
    if (!strcmp(how, "outlived")) {
        char input;
        fill(rows[0]);
        return fork() == 0 && read(0, &input, 1) < 0;
    }
    reap();
    return 0;
}
