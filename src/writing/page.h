/*
 * page.h - writing for a terminal.
 *
 * What is below a heading has a gutter, for the numbers of source lines. A function that starts a
 * line leaves it open, so that its caller can add to it.
 */
#ifndef SD3_WRITING_PAGE_H
#define SD3_WRITING_PAGE_H

#include "writing/phrases.h"

#include <stdio.h>

enum {
    SCREEN_WIDTH = 80,
    LOOP_INDENT = 8,                /* The gutter's width. */
    DETAIL_INDENT = LOOP_INDENT + 2 /* Of a line that continues another. */
};

/* Each only stresses what the words say. */
enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_GUTTER,
    STYLE_MARK,
    STYLE_GOOD,
    STYLE_DOUBTFUL,
    STYLE_CURABLE,
    STYLE_BAD
};

struct page {
    const sd3_profile *profile;
    FILE *output;
    struct sources *sources; /* For a page with quotes. */
    bool has_color;
    bool is_bare; /* It has only what is below one heading, with no gutter. */
    bool out_of_memory;
    bool owes_gap;            /* An empty gutter comes before the next line. */
    const char *heading_file; /* That the last heading named. */
    size_t line;              /* These two count from 0. */
    size_t column;
    ARRAY_OF(const struct source_file *) unquotable; /* Those said to be so. To be freed. */
};

/* Control characters and stray bytes in the arguments come out as \xHH. */
__attribute__((format(printf, 2, 3))) void sd3i_say(struct page *page, const char *format, ...);

/* Likewise. The bytes may hold zeros, and a zero must follow them somewhere. */
void sd3i_say_bytes(struct page *page, const char *bytes, size_t length);

/* Until the next call, which must come before the line ends. */
void sd3i_set_style(struct page *page, enum style style);
void sd3i_say_styled(struct page *page, enum style style, const char *text);
enum style sd3i_style_of_verdict(sd3_verdict verdict);

/* Adds blanks up to that column. */
void sd3i_move_to(struct page *page, size_t column);

/* Ends the line and indents the next by `columns`. */
void sd3i_new_line(struct page *page, int columns);

/* Starts a line whose gutter has a label, such as a line's number, and a sign. */
void sd3i_start_gutter(struct page *page, const char *label, char sign);

/* Starts a line of words below a heading. */
void sd3i_say_line(struct page *page, const char *text);

/* Starts a line for each of those in `text`, which may be NULL. */
void sd3i_say_lines(struct page *page, int columns, const char *text);

/* Starts a line as a compiler would: "file:line:column: kind: ". */
void sd3i_start_heading(struct page *page, const struct place *place, enum style style,
                        const char *kind);

/* Whole lines that fit the screen, broken at blanks. */
void sd3i_say_paragraph(struct page *page, const char *text);

/* A line such as "... and 3 more loops", if `count` exceeds `shown`. */
void sd3i_say_left_out(struct page *page, size_t count, size_t shown, const char *singular,
                       const char *plural);

/* As in "12,345 loops" or "1 loop". */
void sd3i_say_count(struct page *page, uint64_t count, const char *singular, const char *plural);

/* The name and the location, as far as they are known. */
void sd3i_say_place(struct page *page, const struct place *place);

/* Frees phrases that were made for the page, which learns if memory ran out. */
void sd3i_release_phrases(struct page *page, struct phrases *phrases);

#endif
