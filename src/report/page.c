#include "report/page.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void sd3i_say(struct page *page, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        page->out_of_memory = true;
        return;
    }
    for (const char *next = text; *next;) {
        const char *start = next;
        for (size_t length; (length = printable_length(next)) != 0;)
            next += length;
        (void)fwrite(start, 1, (size_t)(next - start), page->output);
        if (*next)
            (void)fprintf(page->output, "\\x%02x", (unsigned char)*next++);
    }
    free(text);
}

void sd3i_new_line(struct page *page, int columns)
{
    if (page->is_bare)
        (void)fprintf(page->output, "%s%*s", page->has_begun ? "\n" : "", columns - LOOP_INDENT,
                      "");
    else
        (void)fprintf(page->output, "\n%*s", columns, "");
    page->has_begun = true;
}

void sd3i_say_line(struct page *page, const char *text)
{
    sd3i_new_line(page, LOOP_INDENT);
    sd3i_say(page, "%s", text);
}

void sd3i_say_lines(struct page *page, int columns, const char *text)
{
    for (const char *line = text; line && *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        sd3i_new_line(page, columns);
        sd3i_say(page, "%.*s", length, line);
        line += length;
    }
}

void sd3i_say_left_out(struct page *page, size_t count, size_t shown, const char *singular,
                       const char *plural)
{
    if (count > shown) {
        sd3i_say_line(page, "... and ");
        sd3i_say_count(page, count - shown, singular, plural);
    }
}

void sd3i_say_count(struct page *page, uint64_t count, const char *singular, const char *plural)
{
    sd3i_say(page, "%s %s", sd3i_group(count).text, count == 1 ? singular : plural);
}

void sd3i_say_place(struct page *page, const struct place *place)
{
    struct phrases phrases = {0};
    sd3i_say(page, "%s", sd3i_phrase_place(&phrases, place));
    page->out_of_memory |= phrases.out_of_memory;
    sd3i_forget_phrases(&phrases);
}
