/* faults.h - makes one allocation or thread creation fail. The linker's --wrap sends them here. */
#ifndef SD3_TESTS_FAULTS_H
#define SD3_TESTS_FAULTS_H

#include <stdbool.h>

enum fault {
    FAULT_MEMORY,
    FAULT_THREAD
};

/* Counted from 1; 0 is none. */
void fail_in_turn(enum fault fault, long turn);

/* Returns whether that turn came. */
bool stop_failing(void);

#endif
