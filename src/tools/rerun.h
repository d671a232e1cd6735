/*
 * rerun.h - gives two runs of a program the same standard input, and shows the output of one.
 *
 * A file is rewound, and a pipe is copied. At a terminal the user sees, and answers, both runs.
 */
#ifndef SD3_TOOLS_RERUN_H
#define SD3_TOOLS_RERUN_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

struct rerun {
    int input; /* Copies of the command's own descriptors, or -1. */
    int output;
    off_t start; /* Of an input that can be rewound; otherwise -1. */
    int kept;    /* What has been read from any other input but a terminal; otherwise -1. */
    int feed;    /* The pipe that the relay writes. */
    pthread_t relay;
    bool is_relaying;
};

/* Both that return false have printed why. */
bool rerun_open(struct rerun *rerun);

/* Sets the descriptors that the next program inherits. */
bool rerun_prepare(struct rerun *rerun, bool is_first);

/* Puts them back, once it has started. */
void rerun_restore(const struct rerun *rerun);

/* Call it once the program has ended. */
void rerun_finish(struct rerun *rerun);

#endif
