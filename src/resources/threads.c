#include "resources/threads.h"

#include <signal.h>

/* Greater in a child than in its parent. It changes only while a process has one thread. */
static unsigned lineage = 1;
static atomic_bool counts_forks;

static void count_fork(void)
{
    lineage++;
}

bool sd3i_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct account *account = sd3i_open_account;
    if (account && !account->threads_lineage) {
        /* A race would only count each fork twice. */
        if (!counts_forks && pthread_atfork(NULL, NULL, count_fork) != 0)
            return false;
        counts_forks = true;
        account->threads_lineage = lineage;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

bool sd3i_has_lost_threads(const struct account *account)
{
    return account && account->threads_lineage && account->threads_lineage != lineage;
}
