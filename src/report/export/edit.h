/* edit.h - the change to a file that puts a loop's pragma above it. */
#ifndef SD3_REPORT_EXPORT_EDIT_H
#define SD3_REPORT_EXPORT_EDIT_H

#include "report/export/loop_heads.h"

/*
 * Replaces the bytes of one line from `start` to `end`. For a loop that starts its line, both are
 * 0 and the text is whole lines. For any other they are the blanks before it, and the line is
 * split.
 */
struct edit {
    uint32_t line;
    size_t start;
    size_t end;
    char *text; /* To be freed. */
};

/* The head at a loop's place, or NULL if the text there is no loop, or could be one of several. */
const struct loop_head *sd3i_find_head(const struct source_file *file,
                                       const struct loop_heads *heads, const sd3_loop_info *loop);

/* A profile may come from anywhere, so its pragma could be any text. */
bool sd3i_is_directive(const sd3_loop *loop);

/* The loop has a directive, and its head no refusal. False if memory ran out. */
bool sd3i_make_edit(const struct source_file *file, const struct loop_heads *heads,
                    const struct loop_head *head, const sd3_loop *loop, struct edit *edit);

#endif
