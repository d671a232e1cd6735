/* support.h - finds the files that the commands come with. */
#ifndef SD3_TOOLS_SUPPORT_H
#define SD3_TOOLS_SUPPORT_H

#include <limits.h>
#include <stdbool.h>

/*
 * Looks relative to this program: where the build tree has the file, or else where it is installed.
 * If it fails, `found` has the last path that it tried, and errno is set.
 */
bool find_support_file(const char *build_folder, const char *name, char found[PATH_MAX]);

#endif
