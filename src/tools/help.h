/* help.h - the answers to --help and --version. */
#ifndef SD3_TOOLS_HELP_H
#define SD3_TOOLS_HELP_H

#include "tools/commands.h"

/* Both write to standard output. False, with a message, if that fails. */
bool print_help(enum command command);
bool print_version(enum command command);

#endif
