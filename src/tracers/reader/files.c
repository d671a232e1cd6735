#include "tracers/reader/files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct known_file {
    const char *name;
    const char *path;
    const char *md5; /* "" if it is unknown. */
};

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct known_file *)a)->name, ((const struct known_file *)b)->name);
}

static const struct known_file *find_file(struct files *files, const char *name)
{
    struct known_file **found = tfind(&(struct known_file){name}, &files->by_name, compare_files);
    return found ? *found : NULL;
}

static bool remember(struct files *files, const char *name, const char *path, const char *md5)
{
    struct known_file *file = malloc(sizeof *file + strlen(name) + strlen(path) + strlen(md5) + 3);
    if (!file)
        return false;
    char *own_name = (char *)(file + 1);
    char *own_path = stpcpy(own_name, name) + 1;
    char *own_md5 = stpcpy(own_path, path) + 1;
    stpcpy(own_md5, md5);
    *file = (struct known_file){own_name, own_path, own_md5};
    if (tsearch(file, &files->by_name, compare_files))
        return true;
    free(file);
    return false;
}

bool files_add(struct files *files, sd3_source_info *info, const char *path, bool *is_news)
{
    const char *md5 = info->md5 ? info->md5 : "";
    const struct known_file *known = find_file(files, info->file);
    if (known && strcmp(known->path, path) != 0 && (!*md5 || strcmp(known->md5, md5) != 0)) {
        info->file = path;
        known = find_file(files, path);
    }
    *is_news = !known || strcmp(known->md5, md5) != 0;
    return known || remember(files, info->file, path, md5);
}

void files_free(struct files *files)
{
    tdestroy(files->by_name, free);
}
