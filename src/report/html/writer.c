#include "report/html/writer.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void sd3i_html_put(struct html *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(html->output, format, arguments);
    va_end(arguments);
}

static size_t plain_length(const char *character)
{
    bool is_special = *character == '"' || *character == '\\' || *character == '<';
    return is_special ? 0 : printable_length(character);
}

void sd3i_html_bytes(struct html *html, const char *bytes, size_t size)
{
    (void)fputc('"', html->output);
    for (const char *next = bytes, *end = bytes + size; next < end; next++) {
        const char *start = next;
        for (size_t length; next < end && (length = plain_length(next)) != 0;)
            next += length;
        (void)fwrite(start, 1, (size_t)(next - start), html->output);
        if (next >= end)
            break;
        unsigned char byte = (unsigned char)*next;
        if (byte == '"' || byte == '\\' || byte == '\t')
            sd3i_html_put(html, "\\%c", byte == '\t' ? 't' : byte);
        else
            sd3i_html_put(html, "%s%02x", byte == '<' ? "\\u00" : "\\\\x", byte);
    }
    (void)fputc('"', html->output);
}

void sd3i_html_text(struct html *html, const char *text)
{
    sd3i_html_bytes(html, text ? text : "", text ? strlen(text) : 0);
}

static void put_key(struct html *html, const char *key)
{
    (void)fputc(',', html->output);
    if (key)
        sd3i_html_put(html, "\"%s\":", key);
}

void sd3i_html_field(struct html *html, const char *key, const char *text)
{
    if (is_known(text)) {
        put_key(html, key);
        sd3i_html_text(html, text);
    }
}

void sd3i_html_lines(struct html *html, const char *key, const char *text)
{
    if (!is_known(text))
        return;
    put_key(html, key);
    for (const char *line = text; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        sd3i_html_put(html, "%c", line == text ? '[' : ',');
        sd3i_html_bytes(html, line, length);
        line += length;
    }
    sd3i_html_put(html, "]");
}

void sd3i_html_count(struct html *html, const char *key, uint64_t count)
{
    put_key(html, key);
    sd3i_html_put(html, count >> 53 ? "\"%" PRIu64 "\"" : "%" PRIu64, count);
}

/* With no decimal point, the locale has no say. */
void sd3i_html_fraction(struct html *html, const char *key, double number)
{
    put_key(html, key);
    sd3i_html_put(html, "%.0fe-12", number * 1e12);
}

struct file_number {
    const char *file;
    size_t number;
};

static int by_file(const void *a, const void *b)
{
    return strcmp(((const struct file_number *)a)->file, ((const struct file_number *)b)->file);
}

size_t sd3i_html_file_number(struct html *html, const char *file)
{
    struct file_number wanted = {file, html->files.count};
    struct file_number **found = tfind(&wanted, &html->file_numbers, by_file);
    if (found)
        return (*found)->number;
    struct file_number *added = malloc(sizeof *added);
    if (added)
        *added = wanted;
    if (!added || !ARRAY_PUSH(html->files, file) || !tsearch(added, &html->file_numbers, by_file)) {
        free(added);
        html->out_of_memory = true;
    }
    return wanted.number;
}

void sd3i_html_forget_files(struct html *html)
{
    tdestroy(html->file_numbers, free);
    free((void *)html->files.items);
}

void sd3i_html_open_place(struct html *html, struct place place)
{
    sd3i_html_put(html, "{\"line\":%" PRIu32 ",\"column\":%" PRIu32, place.line, place.column);
    if (is_known(place.file))
        sd3i_html_count(html, "file", sd3i_html_file_number(html, place.file));
    sd3i_html_field(html, "function", place.function);

    /* A name is given where it adds to the location, or stands in for it. */
    if (is_known(place.file) && !is_known(place.name))
        return;
    char *location = sd3i_locate(&place);
    if (!location)
        html->out_of_memory = true;
    else if (!is_known(place.name))
        sd3i_html_field(html, "name", location);
    else if (!is_known(place.file) || strcmp(place.name, location) != 0)
        sd3i_html_field(html, "name", place.name);
    free(location);
}
