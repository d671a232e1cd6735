#include "resources/workers.h"

#include "base/compiler.h"
#include "resources/account.h"
#include "resources/placement.h"
#include "resources/threads.h"

#include <sd3/sd3.h>

sd3_status sd3i_workers_start(struct workers *workers, unsigned jobs, void *(*work)(void *),
                              void *arguments, size_t spacing)
{
    *workers = (struct workers){0};
    if (jobs <= 1)
        return SD3_OK;
    workers->threads = sd3i_calloc(jobs - 1, sizeof *workers->threads);
    if (!workers->threads)
        return SD3_E_MEMORY;
    for (; workers->count < jobs - 1; workers->count++)
        if (!sd3i_start_thread(&workers->threads[workers->count], work,
                               (char *)arguments + (workers->count + 1) * spacing))
            return SD3_E_THREAD;
    sd3i_place_threads(workers->threads, workers->count);
    return SD3_OK;
}

void sd3i_workers_join(struct workers *workers)
{
    for (unsigned i = 0; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);
    sd3i_free(workers->threads);
    *workers = (struct workers){0};
}

/* The lock guards `next`, `end` and `status`. */
struct tasks {
    sd3_status (*run)(void *context, size_t index);
    void *context;
    pthread_mutex_t lock;
    size_t next;
    size_t end; /* The count, or the first task that failed. */
    sd3_status status;
};

static void *run_tasks(void *argument)
{
    struct tasks *tasks = argument;
    pthread_mutex_lock(&tasks->lock);
    while (tasks->next < tasks->end) {
        size_t index = tasks->next++;
        pthread_mutex_unlock(&tasks->lock);
        sd3_status status = tasks->run(tasks->context, index);
        pthread_mutex_lock(&tasks->lock);
        if (status && index < tasks->end) {
            tasks->end = index;
            tasks->status = status;
        }
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

sd3_status sd3i_workers_spread(unsigned jobs, size_t count,
                               sd3_status (*task)(void *context, size_t index), void *context)
{
    struct tasks tasks = {task, context, PTHREAD_MUTEX_INITIALIZER};
    struct workers workers;
    /* The lock keeps each thread alive until it has been placed. */
    pthread_mutex_lock(&tasks.lock);
    tasks.status = sd3i_workers_start(
        &workers, (unsigned)min_u64(min_u64(jobs, SD3_MAX_JOBS), count), run_tasks, &tasks, 0);
    tasks.end = tasks.status ? 0 : count;
    pthread_mutex_unlock(&tasks.lock);
    run_tasks(&tasks);
    sd3i_workers_join(&workers);
    pthread_mutex_destroy(&tasks.lock);
    return tasks.status;
}
