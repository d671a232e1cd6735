#include "report/export/insertion.h"

#include "base/text.h"
#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIXED_COLUMNS = 72,
    FREE_COLUMNS = 132,
    DEEPEST_FORTRAN_INDENT = 80
};

/* As in sd3_loop.pragma. */
static const char fortran_break[] = " &\n!$omp&";

/* The place in the list of the first head at or after `offset`. */
static size_t first_head_from(const struct loop_heads *heads, size_t offset)
{
    size_t low = 0, high = heads->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (heads->list.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct loop_head *sd3i_find_head(const struct source_file *file,
                                       const struct loop_heads *heads, const sd3_loop_info *loop)
{
    struct source_line line = sd3i_source_line(file, loop->line);
    if (!line.text)
        return NULL;
    size_t start = (size_t)(line.text - file->bytes), end = start + line.length;
    /* Fortran's column may be that of the keyword, of its label or of its name. */
    if (loop->column && loop->form == SD3_FORM_C_FOR) {
        start += loop->column - 1U - (loop->line == 1 ? file->mark_size : 0);
        end = start < end ? start + 1 : start;
    }
    size_t first = first_head_from(heads, start);
    return first_head_from(heads, end) == first + 1 ? &heads->list.items[first] : NULL;
}

bool sd3i_is_directive(const sd3_loop *loop)
{
    bool is_c = loop->info.form == SD3_FORM_C_FOR;
    const char *start = is_c ? "#pragma omp " : "!$omp ", *at = loop->pragma;
    if (loop->info.form == SD3_FORM_OTHER || !starts_with(at, start))
        return false;
    while (*at) {
        bool is_break = !is_c && starts_with(at, fortran_break);
        size_t length = is_break ? strlen(fortran_break) : printable_length(at);
        if (!length || (at[0] == '\\' && !at[1 + strspn(at + 1, " ")]) ||
            (at[0] == '/' && at[1] == '*'))
            return false;
        at += length;
    }
    return true;
}

struct layout {
    const char *indent;
    int indent_length;
    const char *line_end;
};

static void join_lines(char *pragma)
{
    char *out = pragma;
    for (const char *at = pragma; *at;) {
        if (starts_with(at, fortran_break))
            at += strlen(fortran_break);
        else
            *out++ = *at++;
    }
    *out = '\0';
}

/* Lines break before a blank or, where a clause is too long for that, anywhere. */
static void write_fortran(FILE *text, const char *pragma, struct layout layout, bool is_fixed_form)
{
    /* In fixed form, a sentinel that is not in the first column starts a comment. */
    if (is_fixed_form || layout.indent_length > DEEPEST_FORTRAN_INDENT)
        layout.indent_length = 0;
    size_t columns = is_fixed_form ? FIXED_COLUMNS : FREE_COLUMNS - strlen(" &");
    for (const char *at = pragma; *at;) {
        const char *sentinel = at == pragma ? "" : "!$omp&";
        size_t room = columns - (size_t)layout.indent_length - strlen(sentinel);
        size_t length = strnlen(at, room);
        const char *blank = at[length] ? memrchr(at + 1, ' ', length) : NULL;
        length = blank ? (size_t)(blank - at) : length;
        const char *ampersand = is_fixed_form || !at[length] ? "" : blank ? " &" : "&";
        (void)fprintf(text, "%.*s%s%.*s%s%s", layout.indent_length, layout.indent, sentinel,
                      (int)length, at, ampersand, layout.line_end);
        at += length;
    }
}

/* The last line may have no end of its own. */
static const char *line_end_at(const struct source_file *file, uint32_t number)
{
    size_t length = sd3i_source_line(file, number).end_length;
    return (length ? length : sd3i_source_line(file, 1).end_length) == 2 ? "\r\n" : "\n";
}

char *sd3i_lay_out_pragma(const struct source_file *file, const struct loop_heads *heads,
                          const sd3_loop *loop)
{
    const char *line = sd3i_source_line(file, loop->info.line).text;
    struct layout layout = {line, (int)strspn(line, " \t"), line_end_at(file, loop->info.line)};
    size_t size;
    char *pragma = strdup(loop->pragma), *lines = NULL;
    FILE *text = pragma ? open_memstream(&lines, &size) : NULL;
    if (text && loop->info.form == SD3_FORM_FORTRAN_DO) {
        join_lines(pragma);
        write_fortran(text, pragma, layout, heads->is_fixed_form);
    } else if (text) {
        (void)fprintf(text, "%.*s%s%s", layout.indent_length, line, pragma, layout.line_end);
    }
    free(pragma);
    bool failed = text && ferror(text);
    if (text && fclose(text) == 0 && !failed)
        return lines;
    free(lines);
    return NULL;
}
