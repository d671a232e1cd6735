/* excerpt.h - one line of source in a gutter, with labelled carets below it. */
#ifndef SD3_REPORT_EXCERPT_H
#define SD3_REPORT_EXCERPT_H

#include "report/diagnosis.h"
#include "writing/page.h"
#include "writing/sources.h"

struct excerpt {
    uint32_t number;
    const char *line; /* Columns count its bytes from 1. */
    size_t begin;     /* These two leave out the blanks at its ends. */
    size_t end;
    size_t indent; /* In columns, with a tab stop every 8. */
    size_t excess; /* The columns of that to leave out so that it fits the screen. */
};

/* The file has the line. */
struct excerpt sd3i_take_excerpt(const struct source_file *file, uint32_t number);

/* 0 unless the line is of a usual length, and has the name just once as a whole word. */
uint32_t sd3i_column_of_name(const struct excerpt *excerpt, const char *name);

/*
 * The marks, if any, go by column; those with none underline the whole. A line that is too long is
 * shown around its marks, in several pieces if they lie far apart. The number gets `digits`
 * columns.
 */
void sd3i_say_excerpt(struct page *page, const struct excerpt *excerpt, int digits,
                      const struct mark *marks, size_t count);

#endif
