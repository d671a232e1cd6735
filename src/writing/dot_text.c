#include "writing/dot_text.h"

#include "base/utf8.h"

#include <stdbool.h>
#include <string.h>

/* Graphviz refuses a string of 16 KiB, and a byte may take five. */
enum {
    LONGEST_TEXT = 160
};

/* U+FFFE and U+FFFF would make the SVG ill-formed. */
static size_t drawable_length(const char *text)
{
    bool is_barred = strncmp(text, "\xEF\xBF", 2) == 0 && (unsigned char)text[2] >= 0xBE;
    return is_barred ? 0 : printable_length(text);
}

/* Graphviz reads both escapes and entities. */
void sd3i_draw_text(FILE *output, const char *text)
{
    const char *next = text;
    while (*next && next - text < LONGEST_TEXT) {
        size_t length = drawable_length(next);
        if (!length) {
            (void)fprintf(output, "\\\\x%02x", (unsigned char)*next);
        } else if (*next == '&') {
            (void)fputs("&amp;", output);
        } else {
            if (*next == '"' || *next == '\\')
                (void)fputc('\\', output);
            (void)fwrite(next, 1, length, output);
        }
        next += length ? length : 1;
    }
    if (*next)
        (void)fputs("...", output);
}
