/*
 * writer.h - the values that the page's script reads. page/types.d.ts gives their shapes.
 *
 * They are JSON inside script elements, so no `<` and no line end is ever written as itself.
 */
#ifndef SD3_REPORT_HTML_WRITER_H
#define SD3_REPORT_HTML_WRITER_H

#include "report/formats.h"
#include "writing/phrases.h"

#include <sd3/nests.h>

struct html {
    const struct report *report;
    const sd3_profile *profile;
    FILE *output;
    ARRAY_OF(const char *) files; /* In the order in which places named them. */
    void *file_numbers;           /* A search tree over those. */
    bool *uses_site;              /* By place in sd3_profile.sites. */
    const char **gists;           /* By place in sd3_profile.loops: what blocks each, or NULL. */
    struct phrases phrases;
    bool out_of_memory;
};

/* For punctuation, keys and small numbers: never for the user's text. */
__attribute__((format(printf, 2, 3))) void sd3i_html_put(struct html *html, const char *format,
                                                         ...);

/* A string in which control characters, tabs aside, and stray bytes read \xHH. NULL is "". */
void sd3i_html_text(struct html *html, const char *text);

/* Likewise, of part of a longer text that ends with a zero. */
void sd3i_html_bytes(struct html *html, const char *bytes, size_t size);

/* The rest but the last start with a comma. This one writes nothing unless the text is known. */
void sd3i_html_field(struct html *html, const char *key, const char *text);

/* Likewise, as a list of its lines. */
void sd3i_html_lines(struct html *html, const char *key, const char *text);

/* With no key, these are items of a list. A count that a double would round becomes a string. */
void sd3i_html_count(struct html *html, const char *key, uint64_t count);
void sd3i_html_fraction(struct html *html, const char *key, double number);

/* Opens an object with the fields of a Place. */
void sd3i_html_open_place(struct html *html, struct place place);

/* Its place in html.files, to which it is added if it is new. */
size_t sd3i_html_file_number(struct html *html, const char *file);

void sd3i_html_forget_files(struct html *html);

static inline size_t loop_number(const struct html *html, uint32_t id)
{
    return (size_t)(sd3_find_loop(html->profile, id) - html->profile->loops);
}

static inline const char *separator(size_t index)
{
    return index ? "," : "";
}

/* The parts of the data. */

/* One line: a Detail. */
void sd3i_html_detail(struct html *html, const sd3_loop *loop);

/* The `nest` of a Detail, if the loop has one. */
void sd3i_html_nest(struct html *html, const sd3_loop *loop);

/* The Profile. It comes last, as it lists the files and the gists. */
void sd3i_html_overview(struct html *html);

/* The `tree` of the Profile. */
void sd3i_html_tree(struct html *html);

/* The page, from page_text.c.in. */
extern const char sd3i_page_before_data[], sd3i_page_after_data[];

#endif
