/* files.h - the source files of every module, each with a name of its own. */
#ifndef SD3_READER_FILES_H
#define SD3_READER_FILES_H

#include <sd3/events.h>

#include <stdbool.h>

/* All zero is empty. */
struct files {
    void *by_name; /* A search tree. */
};

/*
 * Notes the file at `path`. If another has its name, as when each folder of a project compiles its
 * own "util.c", `info->file` becomes the path. False if memory ran out.
 *
 * `*is_news` is false if that name already has that digest.
 */
bool files_add(struct files *files, sd3_source_info *info, const char *path, bool *is_news);

void files_free(struct files *files);

#endif
