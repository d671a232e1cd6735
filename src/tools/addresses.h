/* addresses.h - makes a program use the same addresses in every run, and on every machine. */
#ifndef SD3_TOOLS_ADDRESSES_H
#define SD3_TOOLS_ADDRESSES_H

#include <stdbool.h>

/* For the programs that this process starts, as a debugger does. False, with errno set, if the
   system refuses, as a sandbox may. */
bool stop_randomizing_addresses(void);

/*
 * The environment, padded so that the stack below it starts at one address whatever it holds. A
 * short variable mostly keeps its own address too. One `free` releases it. NULL if memory ran out.
 *
 * `path` is the file that the kernel is to run with those arguments; its length and that of the
 * first argument then make no difference either. It is NULL if Valgrind makes the stack.
 */
char **padded_environment(const char *path, char *const *arguments);

#endif
