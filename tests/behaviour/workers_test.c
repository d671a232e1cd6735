/* The threads that a session starts, as the kernel sees them. */
#include "fixture.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_THREADS = 64,
    PATIENCE = 100
};

struct threads {
    pid_t ids[MOST_THREADS];
    size_t count;
};

static struct threads runner_threads; /* Those that were there before any session. */

static bool is_runner_thread(pid_t id)
{
    for (size_t i = 0; i < runner_threads.count; i++)
        if (runner_threads.ids[i] == id)
            return true;
    return false;
}

static struct threads new_threads(void)
{
    struct threads found = {0};
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id && !is_runner_thread(id) && found.count < MOST_THREADS)
            found.ids[found.count++] = id;
    }
    cr_assert(tasks && closedir(tasks) == 0);
    return found;
}

static void note_runner_threads(void)
{
    runner_threads = new_threads();
}

TestSuite(workers, .init = note_runner_threads, .fini = end_session);

static void start_and_use(sd3_engine engine, unsigned jobs)
{
    start_session(engine, jobs);
    run_shift(0, 0, 1, 50000, 1);
    take_profile();
}

static cpu_set_t cpus_of(pid_t thread)
{
    cpu_set_t cpus;
    cr_assert_eq(sched_getaffinity(thread, sizeof cpus, &cpus), 0);
    return cpus;
}

static void rest(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
}

Test(workers, none_start_unless_asked)
{
    start_default_session();
    cr_expect_eq(new_threads().count, 0);
    for (unsigned jobs = 0; jobs <= 1; jobs++) {
        start_and_use(SD3_ENGINE_SD3, jobs);
        cr_expect_eq(new_threads().count, 0);
    }
    start_and_use(SD3_ENGINE_PAIRWISE, 4);
    cr_expect_eq(new_threads().count, 0);
}

Test(workers, start_when_asked_and_end_with_the_session)
{
    start_and_use(SD3_ENGINE_SD3, 4);
    cr_expect_eq(new_threads().count, 3, "the caller is one of the workers");
    end_session();
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < PATIENCE && new_threads().count; tries++)
        rest();
    cr_expect_eq(new_threads().count, 0);
}

static void expect_workers_inside(const cpu_set_t *given)
{
    start_and_use(SD3_ENGINE_SD3, 3);
    struct threads workers = new_threads();
    cr_assert_gt(workers.count, 0);
    for (size_t i = 0; i < workers.count; i++) {
        cpu_set_t cpus = cpus_of(workers.ids[i]);
        CPU_OR(&cpus, &cpus, given);
        cr_expect(CPU_EQUAL(&cpus, given), "a worker left the set");
    }
    cpu_set_t callers = cpus_of(0);
    cr_expect(CPU_EQUAL(&callers, given), "the caller was moved");
}

Test(workers, stay_inside_the_cpu_set_that_the_process_was_given)
{
    cpu_set_t all = cpus_of(0), last;
    int cpu = CPU_SETSIZE - 1;
    while (!CPU_ISSET(cpu, &all))
        cpu--;
    CPU_ZERO(&last);
    CPU_SET(cpu, &last);
    for (size_t i = 0; i < runner_threads.count; i++)
        cr_assert_eq(sched_setaffinity(runner_threads.ids[i], sizeof last, &last), 0);

    cr_expect_eq(sd3_available_cores(), 1);
    expect_workers_inside(&last);
}

Test(workers, are_pinned_and_leave_room_for_the_caller)
{
    if (sd3_available_cores() < 2)
        cr_skip_test("needs two cores");
    cpu_set_t all = cpus_of(0);
    start_and_use(SD3_ENGINE_SD3, 2);
    struct threads workers = new_threads();
    cr_assert_eq(workers.count, 1);
    cpu_set_t pinned = cpus_of(workers.ids[0]);
    cr_expect_lt(CPU_COUNT(&pinned), CPU_COUNT(&all));
    cpu_set_t callers = cpus_of(0);
    cr_expect(CPU_EQUAL(&callers, &all), "the caller was moved");
}

/* Waits for one rest in which the process used almost no CPU; a spinning worker allows none. */
Test(workers, sleep_while_idle)
{
    start_and_use(SD3_ENGINE_SD3, 4);
    bool quiet = false;
    for (int tries = 0; tries < PATIENCE && !quiet; tries++) {
        clock_t before = clock();
        rest();
        quiet = clock() - before < CLOCKS_PER_SEC / 1000;
    }
    cr_expect(quiet);
}
