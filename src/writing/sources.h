/*
 * sources.h - the program's source files, read when a report is written.
 *
 * Every report reads source through here, so none can show a file that is known to differ from
 * the one that was profiled: such a file has a state, and no text.
 */
#ifndef SD3_WRITING_SOURCES_H
#define SD3_WRITING_SOURCES_H

#include <sd3/profile.h>

enum {
    LARGEST_SOURCE = 64 << 20 /* Bytes. */
};

enum source_state {
    SOURCE_CURRENT,    /* It has the digest that the profile gives. */
    SOURCE_UNCHECKED,  /* The profile gives none. */
    SOURCE_MISSING,    /* Also for a place that names no file. */
    SOURCE_UNREADABLE, /* Forbidden, too large, or no regular file. */
    SOURCE_CHANGED
};

/* It lasts until sd3i_forget_sources. */
struct source_file {
    const char *name; /* As the profile has it. */
    const char *path; /* Where it was found. NULL if it is missing. */
    enum source_state state;
    /* The rest is zero unless it is current or unchecked. */
    const char *bytes; /* All of them, then a zero. They may hold zeros and invalid UTF-8. */
    size_t size;
    size_t mark_size; /* Of the byte order mark, which belongs to no line: 3 or 0. */
    uint32_t line_count;
    const uint32_t *starts; /* Of each line, and then `size`. */
};

/* Part of source_file.bytes. As for compilers, a line ends with LF, CR LF or a lone CR. */
struct source_line {
    const char *text; /* NULL if there is no such line. */
    size_t length;
    size_t end_length; /* The line's end follows its text. Only the last line may lack one. */
};

/* Each file is read once, when it is first asked for. Set the first two, and zero the rest. */
struct sources {
    const sd3_profile *profile; /* Or NULL. */
    const char *directory;      /* See sd3_report_options.source_directory. Or NULL. */
    bool out_of_memory;         /* Some file was called unreadable for that reason. */
    bool knows_profile;
    struct source_entry **slots;
    size_t slot_count; /* 0 or a power of two, over twice `count`. */
    size_t count;
};

/* The file that a site or loop names, which may be NULL. The result never is. Keeps errno. */
const struct source_file *sd3i_find_source(struct sources *sources, const char *name);

/* Likewise for a file that no profile describes. */
const struct source_file *sd3i_find_described_source(struct sources *sources,
                                                     const sd3_source_info *info);

/* The entry of sd3_profile.sources, or NULL. Either argument may be NULL. */
const sd3_source_info *sd3i_declared_source(const sd3_profile *profile, const char *name);

/* The files of the profile's sites, loops and pragmas, in no order. `visit` may find the one that
   it is given, and stops the rest by returning false. */
size_t sd3i_count_named_files(struct sources *sources);
bool sd3i_visit_named_files(struct sources *sources, bool (*visit)(void *, const char *name),
                            void *context);

/* `number` counts from 1. */
struct source_line sd3i_source_line(const struct source_file *file, uint32_t number);

/* "current", "unchecked", "missing", "unreadable" or "changed". */
const char *sd3i_source_state_name(enum source_state state);

/* Why it has no text, to follow its name, as in "is missing". NULL if it has. */
const char *sd3i_source_trouble(const struct source_file *file);

void sd3i_forget_sources(struct sources *sources);

#endif
