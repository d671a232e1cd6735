/* trial.h - trying a job in a child process first, since damaged input can crash LLVM. */
#ifndef SD3_STATIC_TRIAL_H
#define SD3_STATIC_TRIAL_H

#include <stdbool.h>
#include <stddef.h>

/*
 * False if the job crashes, exits, or takes far more memory or time than `input_size` bytes can
 * need; `last_words` then has the first line that it printed. True if no child can be started,
 * or it is stuck on a lock that another thread held at the fork.
 */
bool sd3i_survives(void (*job)(void *), void *context, size_t input_size, char *last_words,
                   size_t room);

#endif
