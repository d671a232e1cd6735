#include "writing/quote.h"

#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 100
};

char *sd3i_read_quote(const struct source_file *file, uint32_t number)
{
    struct source_line line = sd3i_source_line(file, number);
    if (!line.text)
        return NULL;
    const char *start = line.text + strspn(line.text, " \t");
    size_t length = strnlen(start, line.length - (size_t)(start - line.text));
    while (length && strchr(" \t", start[length - 1]))
        length--;

    size_t kept = 0;
    while (kept < length && kept < LONGEST_QUOTE) {
        size_t character = utf8_length(start + kept);
        kept += character ? character : 1;
    }
    char *quote;
    if (!length || asprintf(&quote, "%.*s%s", (int)kept, start, kept < length ? "..." : "") < 0)
        return NULL;
    for (char *tab = strchr(quote, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    return quote;
}
