#include "report/quote.h"

#include "base/utf8.h"
#include "report/formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_QUOTE = 100,
    LARGEST_SOURCE = 16 << 20
};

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

static void say_quoted(struct page *page, char *line, int indent)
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
    if (length) {
        sd3i_new_line(page, indent);
        sd3i_say(page, "| %.*s%s", (int)kept, start, kept < length ? "..." : "");
    }
}

void sd3i_quote_source(struct page *page, const struct place *place, int indent)
{
    char *line = is_known(place->file) ? read_source_line(place->file, place->line) : NULL;
    if (line)
        say_quoted(page, line, indent);
    free(line);
}
