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

/* Cuts the blanks off both ends, and what is too long. Returns NULL if nothing is left. */
static char *make_quote(char *line)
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
    char *quote;
    return length && asprintf(&quote, "%.*s%s", (int)kept, start, kept < length ? "..." : "") >= 0
               ? quote
               : NULL;
}

/* Reads on as far as that line. */
static void find_line_starts(struct source_file *source, FILE *file, uint32_t number)
{
    char *line = NULL;
    size_t capacity = 0;
    uint32_t start = source->starts.items[source->starts.count - 1];
    bool found = fseeko(file, start, SEEK_SET) == 0;
    while (found && source->starts.count < number) {
        ssize_t length = getline(&line, &capacity, file);
        found = length > 0 && ARRAY_PUSH(source->starts, start += (uint32_t)length);
    }
    free(line);
}

static struct source_file *find_source(struct sources *sources, const char *path)
{
    for (size_t i = sources->files.count; i-- > 0;)
        if (strcmp(sources->files.items[i].path, path) == 0)
            return &sources->files.items[i];
    struct source_file source = {strdup(path)};
    if (source.path && ARRAY_PUSH(source.starts, 0) && ARRAY_PUSH(sources->files, source))
        return &sources->files.items[sources->files.count - 1];
    free(source.path);
    free(source.starts.items);
    return NULL;
}

char *sd3i_read_quote(struct sources *sources, const char *path, uint32_t number)
{
    int output_error = errno;
    FILE *file = is_known(path) && number ? open_source(path) : NULL;
    struct source_file *source = file ? find_source(sources, path) : NULL;
    if (source && source->starts.count < number)
        find_line_starts(source, file, number);
    char *line = NULL, *quote = NULL;
    size_t capacity = 0;
    if (source && source->starts.count >= number &&
        fseeko(file, source->starts.items[number - 1], SEEK_SET) == 0 &&
        getline(&line, &capacity, file) > 0)
        quote = make_quote(line);
    free(line);
    if (file)
        (void)fclose(file);
    errno = output_error;
    return quote;
}

void sd3i_forget_sources(struct sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++) {
        free(sources->files.items[i].path);
        free(sources->files.items[i].starts.items);
    }
    free(sources->files.items);
}

void sd3i_quote_source(struct page *page, const struct place *place, int indent)
{
    struct sources sources = {0};
    char *quote = sd3i_read_quote(&sources, place->file, place->line);
    if (quote) {
        sd3i_new_line(page, indent);
        sd3i_say(page, "| %s", quote);
    }
    free(quote);
    sd3i_forget_sources(&sources);
}
