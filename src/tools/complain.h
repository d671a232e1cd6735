/* complain.h - messages on standard error. */
#ifndef SD3_TOOLS_COMPLAIN_H
#define SD3_TOOLS_COMPLAIN_H

#include <stdbool.h>

/* Prints "command: message" and a newline. Returns false, for `return complain(...)`. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* If it is set, `complain` calls it first. */
extern void (*before_complaint)(void);

#endif
