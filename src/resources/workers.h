/* workers.h - the threads of a pool: one for each job but the first, which is the caller. */
#ifndef SD3_RESOURCES_WORKERS_H
#define SD3_RESOURCES_WORKERS_H

#include <sd3/status.h>

#include <pthread.h>
#include <stddef.h>

/* All zero is no workers. */
struct workers {
    pthread_t *threads;
    unsigned count;
};

/*
 * Starts jobs 1 to `jobs` - 1, each on its share of the machine. Job j runs `work` on the address
 * `arguments` + j * `spacing`. Those that started must be joined even if this fails.
 * @retval SD3_E_MEMORY, SD3_E_THREAD
 */
sd3_status sd3i_workers_start(struct workers *workers, unsigned jobs, void *(*work)(void *),
                              void *arguments, size_t spacing);
void sd3i_workers_join(struct workers *workers);

/*
 * Runs `task` for each index below `count`, handed out in order to at most `jobs` jobs. After a
 * failure no task is begun; the status is that of the first by index, whatever the number of jobs.
 */
sd3_status sd3i_workers_spread(unsigned jobs, size_t count,
                               sd3_status (*task)(void *context, size_t index), void *context);

#endif
