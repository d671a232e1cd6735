#include "report/page.h"

#include "base/utf8.h"
#include "report/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_QUOTE = 100,
    LARGEST_SOURCE = 16 << 20
};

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
        size_t length = printable_length(next);
        if (length)
            (void)fwrite(next, 1, length, page->output);
        else
            (void)fprintf(page->output, "\\x%02x", (unsigned char)*next);
        next += length ? length : 1;
    }
    free(text);
}

void sd3i_new_line(struct page *page, int columns)
{
    (void)fprintf(page->output, "\n%*s", columns, "");
}

void sd3i_say_line(struct page *page, const char *text)
{
    sd3i_new_line(page, LOOP_INDENT);
    sd3i_say(page, "%s", text);
}

void sd3i_say_left_out(struct page *page, size_t count, size_t shown, const char *singular,
                       const char *plural)
{
    if (count > shown) {
        sd3i_say_line(page, "... and ");
        sd3i_say_count(page, count - shown, singular, plural);
    }
}

struct grouped sd3i_group(uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct grouped grouped = {""};
    char *out = grouped.text;
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return grouped;
}

void sd3i_say_count(struct page *page, uint64_t count, const char *singular, const char *plural)
{
    sd3i_say(page, "%s %s", sd3i_group(count).text, count == 1 ? singular : plural);
}

void sd3i_say_place(struct page *page, const struct place *place)
{
    char *location = sd3i_locate(place);
    if (!location)
        page->out_of_memory = true;
    else if (!is_known(place->name) || strcmp(place->name, location) == 0)
        sd3i_say(page, "%s", location);
    else if (is_known(place->file))
        sd3i_say(page, "%s (%s)", location, place->name);
    else
        sd3i_say(page, "%s", place->name);
    free(location);
}

/* The path comes from a trace, so it may name a device or a pipe, which must not be opened. */
static FILE *open_source(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > LARGEST_SOURCE)
        return NULL;
    return fopen(path, "re");
}

/* The text of a line, to be freed, or NULL. */
static char *read_source_line(const char *path, uint32_t number)
{
    int output_error = errno;
    FILE *file = open_source(path);
    char *line = NULL;
    size_t capacity = 0;
    while (file && number && getline(&line, &capacity, file) >= 0)
        number--;
    if (file)
        (void)fclose(file);
    errno = output_error;
    if (number == 0)
        return line;
    free(line);
    return NULL;
}

static void say_source(struct page *page, char *line)
{
    char *start = line + strspn(line, " \t");
    size_t length = strlen(start);
    while (length && strchr(" \t\r\n", start[length - 1]))
        length--;

    size_t kept = 0;
    while (kept < length && kept < LONGEST_QUOTE) {
        if (start[kept] == '\t')
            start[kept] = ' ';
        size_t character = utf8_length(start + kept);
        kept += character ? character : 1;
    }
    if (length)
        sd3i_say(page, "  | %.*s%s", (int)kept, start, kept < length ? "..." : "");
}

void sd3i_say_place_and_source(struct page *page, const struct place *place)
{
    sd3i_say_place(page, place);
    char *line = is_known(place->file) ? read_source_line(place->file, place->line) : NULL;
    if (line)
        say_source(page, line);
    free(line);
}
