/* root.h - the directory from which a patch and SARIF name files. */
#ifndef SD3_REPORT_EXPORT_ROOT_H
#define SD3_REPORT_EXPORT_ROOT_H

#include "writing/sources.h"

#include <stdlib.h>

struct root {
    char *path;      /* With no links, and a slash at its end. To be freed. */
    bool is_current; /* Otherwise it is the source directory, which lies outside the current one. */
};

/* False if memory ran out. */
bool sd3i_find_root(const char *source_directory, struct root *root);

/*
 * A file's one name, to be freed, or NULL if memory ran out. It is relative if the file lies under
 * the root, and otherwise absolute, or as the profile has it if the file is missing.
 */
char *sd3i_path_from_root(const struct root *root, const struct source_file *file);

#endif
