#include "report/export/root.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* NULL, with errno, if there is no such directory. */
static char *resolve_directory(const char *name)
{
    char *real = realpath(name, NULL), *path = NULL;
    if (real && asprintf(&path, "%s%s", real, real[1] ? "/" : "") < 0)
        path = NULL;
    free(real);
    return path;
}

bool sd3i_find_root(const char *source_directory, struct root *root)
{
    int output_error = errno;
    errno = 0;
    char *current = resolve_directory(".");
    char *other = source_directory ? resolve_directory(source_directory) : NULL;
    bool has_memory = (current && (other || !source_directory)) || errno != ENOMEM;
    root->is_current = !other || (current && starts_with(other, current));
    root->path = root->is_current ? current : other;
    free(root->is_current ? other : current);
    if (!root->path)
        root->path = strdup("/");
    errno = output_error;
    return root->path && has_memory;
}

char *sd3i_path_from_root(const struct root *root, const struct source_file *file)
{
    int output_error = errno;
    char *real = file->path ? realpath(file->path, NULL) : NULL;
    bool has_memory = real || !file->path || errno != ENOMEM;
    const char *name = real ? real : file->name;
    if (starts_with(name, root->path))
        name += strlen(root->path);
    while (starts_with(name, "./"))
        name += 1 + strspn(name + 1, "/");
    char *path = has_memory ? strdup(name) : NULL;
    free(real);
    errno = output_error;
    return path;
}
