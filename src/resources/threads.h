/* threads.h - how the library starts a thread, and learns that `fork` has left it behind. */
#ifndef SD3_RESOURCES_THREADS_H
#define SD3_RESOURCES_THREADS_H

#include "resources/account.h"

#include <pthread.h>

/* It blocks every signal, so that the embedder's handlers run where it expects them. A thread that
   works for a session must open the account that is open here. */
bool sd3i_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* Whether the account's threads are in an ancestor of this process. What they had locked or were
   changing then stays so for ever. NULL is fine. */
bool sd3i_has_lost_threads(const struct account *account);

#endif
