#include "report/load/document.h"

#include "base/text.h"
#include "report/load/outline.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEWEST_FORMAT = 1,
    READING_SIZE = 1 << 16
};

typedef ARRAY_OF(char) file_text;

void sd3i_refuse_file(struct loader *loader, sd3_status status, const char *cause, ...)
{
    char *text = loader->problem.text;
    (void)snprintf(text, sizeof loader->problem.text, "%s", loader->name);
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(text + used, sizeof loader->problem.text - used, cause, arguments);
    va_end(arguments);
    loader->status = status;
}

static const char *start_of(const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    return past_blanks(text + (starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
}

/* Ends the text with a NUL. It stops early in what is no JSON object, as a trace may be huge. */
static void read_text(struct loader *loader, FILE *input, file_text *text)
{
    bool has_begun = false;
    for (size_t got = READING_SIZE; got == READING_SIZE;) {
        if (text->count + READING_SIZE >= text->capacity) {
            /* Unlike an array's new room, this is left untouched until it is needed. */
            size_t capacity = 2 * text->count + READING_SIZE + 1;
            char *grown = realloc(text->items, capacity);
            if (!grown) {
                loader->status = SD3_E_MEMORY;
                return;
            }
            *text = (file_text){grown, text->count, capacity};
        }
        char *piece = text->items + text->count;
        got = fread(piece, 1, READING_SIZE, input);
        piece[got] = '\0';
        const char *start = text->count ? past_blanks(piece) : start_of(piece);
        text->count += got;
        if (!has_begun && start < piece + got && *start != '{')
            break;
        has_begun |= start < piece + got;
    }
    if (ferror(input))
        sd3i_refuse_file(loader, SD3_E_IO, " cannot be read: %s", strerror(errno));
}

static bool looks_like_trace(const char *start)
{
    static const char *const openings[] = {"\x89SD3", "\x28\xB5\x2F\xFD", "#",     "site ",
                                           "loop ",   "begin ",           "read ", "write ",
                                           "alloc ",  "source ",          "work ", "thread "};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (starts_with(start, openings[i]))
            return true;
    return false;
}

static void refuse_other_file(struct loader *loader, const char *start,
                              const struct document_kind *kind)
{
    if (start == loader->end)
        sd3i_refuse_file(loader, SD3_E_TRUNCATED, " is empty, so it holds no %s", kind->noun);
    else if (looks_like_trace(start))
        sd3i_refuse_file(loader, SD3_E_SYNTAX,
                         " is a trace, not a %s: sd3-replay %s makes one from it", kind->noun,
                         kind->recipe);
    else if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF"))
        sd3i_refuse_file(loader, SD3_E_SYNTAX, " is in UTF-16, but a %s must be in UTF-8",
                         kind->noun);
    else
        sd3i_refuse_file(loader, SD3_E_SYNTAX,
                         " is no %s, as it is no JSON object: make one with %s", kind->noun,
                         kind->recipe);
}

static void parse(struct loader *loader, const char *text, const struct document_kind *kind,
                  struct tape *tape)
{
    struct cursor cursor = {start_of(text), loader->end};
    if (*cursor.at != '{') {
        refuse_other_file(loader, cursor.at, kind);
        return;
    }
    sd3_status status = loader->status = sd3i_outline(tape, &cursor);
    if (status == SD3_OK || status == SD3_E_MEMORY)
        return;
    size_t line = 1, column = 1;
    for (const char *at = text; at < cursor.at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    if (status == SD3_E_SYNTAX)
        sd3i_refuse_file(loader, status, ":%zu:%zu: this is not JSON: %s", line, column,
                         cursor.error);
    else if (status == SD3_E_LIMIT)
        sd3i_refuse_file(loader, status, ":%zu:%zu: a value is too large", line, column);
    else
        sd3i_refuse_file(loader, status, ":%zu:%zu: the %s is truncated: its JSON stops early",
                         line, column, kind->noun);
}

static bool has_known_format(const struct field *root, const struct document_kind *kind)
{
    uint64_t format = sd3i_read_u64(root, "format");
    if (format > NEWEST_FORMAT)
        sd3i_refuse_file(
            root->loader, SD3_E_VERSION,
            " is in format %ju, which is newer than the format %d that libsd3 %s reads",
            (uintmax_t)format, NEWEST_FORMAT, sd3_version());
    else if (!format && !failed(root))
        sd3i_refuse_file(root->loader, SD3_E_CORRUPT,
                         " is no %s, as it has no \"format\": make one with %s", kind->noun,
                         kind->recipe);
    return !failed(root);
}

static void load(struct loader *loader, FILE *input, const struct document_kind *kind)
{
    file_text text = {0};
    struct tape tape = {0};
    read_text(loader, input, &text);
    if (!loader->status) {
        loader->end = text.items + text.count;
        parse(loader, text.items, kind, &tape);
    }
    const struct field root = {loader, tape.nodes.items};
    if (has_known_format(&root, kind) &&
        sd3i_load_got(&root, loader->profile = sd3_profile_create()))
        kind->load_parts(&root);
    sd3i_tape_free(&tape);
    free(text.items);
    if (loader->status && !*loader->problem.text)
        sd3i_refuse_file(loader, loader->status, ": %s", sd3_status_text(loader->status));
}

sd3_status sd3i_load_document(FILE *input, const char *name, const struct document_kind *kind,
                              sd3_profile **profile, sd3_problem *problem)
{
    struct loader loader = {.name = name ? name : "the input"};
    if (input && profile)
        load(&loader, input, kind);
    else
        sd3i_refuse_file(&loader, SD3_E_ARGUMENT, ": %s", sd3_status_text(SD3_E_ARGUMENT));
    if (loader.status)
        sd3_profile_destroy(loader.profile);
    if (profile)
        *profile = loader.status ? NULL : loader.profile;
    if (problem)
        *problem = loader.problem;
    return loader.status;
}
