/* executable.h - what kind of program a file is. */
#ifndef SD3_TOOLS_EXECUTABLE_H
#define SD3_TOOLS_EXECUTABLE_H

#include <stdbool.h>

enum executable_kind {
    EXECUTABLE_NONE, /* Running it will say why. */
    EXECUTABLE_SCRIPT,
    EXECUTABLE_INSTRUMENTED, /* It, or a library that it links, was built with sd3-cc. */
    EXECUTABLE_PLAIN,
    /* Valgrind cannot run these. */
    EXECUTABLE_FOREIGN,
    EXECUTABLE_PRIVILEGED,
    EXECUTABLE_UNREADABLE,
    EXECUTABLE_SANITIZED
};

/* The path may be NULL. */
enum executable_kind executable_kind(const char *path);

/* Whether it is a shell, or another well-known command whose job is to start programs. */
bool is_launcher(const char *path);

#endif
