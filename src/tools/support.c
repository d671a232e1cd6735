#include "tools/support.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

bool find_support_file(const char *build_folder, const char *name, char found[PATH_MAX])
{
    char self[PATH_MAX];
    char path[2 * PATH_MAX] = "/proc/self/exe";
    const char *own_folder = realpath(path, self) ? dirname(self) : NULL;
    const char *const folders[] = {build_folder, SD3_INSTALLED_SUPPORT};
    for (size_t i = 0; i < 2 && own_folder; i++) {
        snprintf(path, sizeof path, "%s/%s/%s", own_folder, folders[i], name);
        if (realpath(path, found))
            return true;
    }
    snprintf(found, PATH_MAX, "%.*s", PATH_MAX - 1, path);
    return false;
}
