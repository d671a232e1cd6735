/* page.h - writing for a terminal. */
#ifndef SD3_REPORT_PAGE_H
#define SD3_REPORT_PAGE_H

#include "report/phrases.h"

#include <stdio.h>

enum {
    LOOP_INDENT = 8 /* Of the lines below a loop's heading. */
};

struct page {
    const sd3_profile *profile;
    FILE *output;
    bool is_bare; /* It has only what is below one loop's heading, with no margin and no source. */
    bool has_begun;
    bool out_of_memory;
    struct sources *sources; /* For a page with quotes. */
};

/* Control characters and stray bytes in the arguments come out as \xHH. */
__attribute__((format(printf, 2, 3))) void sd3i_say(struct page *page, const char *format, ...);

/* Ends the line and indents the next by `columns`. */
void sd3i_new_line(struct page *page, int columns);

/* Starts a line below a loop's heading. */
void sd3i_say_line(struct page *page, const char *text);

/* Starts a line for each of those in `text`, which may be NULL. */
void sd3i_say_lines(struct page *page, int columns, const char *text);

/* A line such as "... and 3 more loops", if `count` exceeds `shown`. */
void sd3i_say_left_out(struct page *page, size_t count, size_t shown, const char *singular,
                       const char *plural);

/* As in "12,345 loops" or "1 loop". */
void sd3i_say_count(struct page *page, uint64_t count, const char *singular, const char *plural);

/* The name and the location, as far as they are known. */
void sd3i_say_place(struct page *page, const struct place *place);

#endif
