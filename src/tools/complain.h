/* complain.h - messages on standard error. Bytes that are not printable UTF-8 appear as \xHH. */
#ifndef SD3_TOOLS_COMPLAIN_H
#define SD3_TOOLS_COMPLAIN_H

#include <stdbool.h>

/* Prints "command: message" and a newline. Returns false, for `return complain(...)`. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* Prints a line without the command's name, such as one that starts with a place. */
__attribute__((format(printf, 1, 2))) void tell(const char *format, ...);

/* If it is set, `complain` calls it first. */
extern void (*before_complaint)(void);

#endif
