/* program.h - the process that sd3-run starts and watches. There is one,
   since signals are global. */
#ifndef SD3_TOOLS_PROGRAM_H
#define SD3_TOOLS_PROGRAM_H

#include "tracers/ring.h"

#include <limits.h>

/* As env has them. */
enum {
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* The file that a name stands for, as execvp would find it, or NULL. It may be put in `found`. */
const char *program_find(const char *name, char found[PATH_MAX]);

/*
 * Starts the program with the signal dispositions and mask that sd3-run was given. From then on,
 * signals that would end sd3-run go to the program while it lives, and the ring's doorbell rings
 * when it ends. Returns 0, or an exit status after complaining.
 */
int program_start(char **arguments, char **environment, struct ring *ring);

/* Whether it has ended. With `block`, waits until it has. */
bool program_has_ended(bool block);

/* The signal that ended the program or interrupted sd3-run, or 0. */
int program_interruption(void);

/* The program's exit status; if a signal ended it, or came after its end, that signal ends this
   process instead. */
int program_mimic_end(void);

#endif
