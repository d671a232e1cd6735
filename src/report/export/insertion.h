/* insertion.h - the lines that put a loop's pragma above it. */
#ifndef SD3_REPORT_EXPORT_INSERTION_H
#define SD3_REPORT_EXPORT_INSERTION_H

#include "report/export/loop_heads.h"

/* The head at a loop's place, or NULL if the text there is no loop, or could be one of several. */
const struct loop_head *sd3i_find_head(const struct source_file *file,
                                       const struct loop_heads *heads, const sd3_loop_info *loop);

/* A profile may come from anywhere, so its pragma could be any text. */
bool sd3i_is_directive(const sd3_loop *loop);

/* Whole lines, indented and ended as the loop's is. To be freed. NULL if memory ran out. */
char *sd3i_lay_out_pragma(const struct source_file *file, const struct loop_heads *heads,
                          const sd3_loop *loop);

#endif
