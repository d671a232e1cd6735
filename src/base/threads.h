/* threads.h - how the library starts a thread. */
#ifndef SD3_BASE_THREADS_H
#define SD3_BASE_THREADS_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* It blocks every signal, so that the embedder's handlers run where it expects them. */
static inline bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

#endif
