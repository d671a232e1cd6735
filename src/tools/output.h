/*
 * output.h - a file that a command writes.
 *
 * A regular file is written apart and takes its name only when it is whole. Anything else, such as
 * a device, a pipe or a descriptor that the command inherited, is written in place.
 */
#ifndef SD3_TOOLS_OUTPUT_H
#define SD3_TOOLS_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* All zero is a closed output. */
struct output {
    FILE *stream;
    const char *name;     /* For messages. */
    char *target;         /* The path to replace, or NULL if the stream is written in place. */
    char *temporary;      /* The stream's path, if it has one yet. */
    bool exists;          /* There was a file before. */
    struct stat identity; /* Of that file, or else of the directory. */
};

/* `path` may be "-", or NULL for `standard`. Those that return false have printed why. */
bool output_open(struct output *output, const char *path, FILE *standard);

/* Flushes and closes the output, and puts it in its place. */
bool output_commit(struct output *output);

/* Closes the output if it is open, leaving any earlier file as it was. */
void output_discard(struct output *output);

/* Whether committing it would take the place of an earlier file. */
bool output_replaces_file(const struct output *output);

bool output_overwrites(const struct output *output, const struct stat *file);
bool outputs_collide(const struct output *a, const struct output *b);

/* False, with a message, if the output would replace `input`, which may be "-" or NULL. */
bool output_spares_input(const struct output *output, const char *input);

/* Whether the stream is a terminal that takes escape sequences. */
bool is_smart_terminal(FILE *stream);

/* Makes a closed pipe or a limit on file size an error of writing, not a fatal signal, and keeps
   files from taking the place of a closed standard stream. Call it before opening any. */
void survive_failed_writes(void);

/* For a process that is about to end without closing its outputs. A signal handler may call it. */
void remove_temporary_files(void);

#endif
