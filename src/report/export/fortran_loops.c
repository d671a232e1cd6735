/* fortran_loops.c - the loop heads of Fortran, in free or fixed form,
   from one pass over the lines. */
#include "base/text.h"
#include "report/export/loop_heads.h"

#include <stdlib.h>
#include <string.h>

/* What is left of a line. Words are in lower case here, and in any case there. */
struct cursor {
    const char *at;
    const char *end;
};

struct open_loop {
    size_t head;
    uint32_t label; /* Of its last statement, or 0 if that is `end do`. */
    bool holds_openmp;
    /* The rest is inherited. */
    bool in_openmp;
    bool is_threaded;
};

struct scanner {
    const struct source_file *file;
    struct loop_heads *heads;
    ARRAY_OF(struct open_loop) loops;
    uint32_t regions;      /* Open `parallel`, `target` and `teams` blocks. */
    struct open_loop next; /* What directives have said of the next statement. */
    bool has_directive;
    bool is_continued; /* By the next line, in free form. */
    bool out_of_memory;
};

static bool is_in_name(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* The next character that is not blank, or 0 at the end. */
static char peek(struct cursor *cursor)
{
    while (cursor->at < cursor->end && (*cursor->at == ' ' || *cursor->at == '\t'))
        cursor->at++;
    return (char)(cursor->at < cursor->end ? *cursor->at : '\0');
}

static bool take(struct cursor *cursor, const char *text)
{
    peek(cursor);
    const char *at = cursor->at;
    for (; *text; text++, at++)
        if (at == cursor->end || (is_letter(*at) ? *at | 0x20 : *at) != *text)
            return false;
    cursor->at = at;
    return true;
}

static bool comes_next(struct cursor cursor, const char *text)
{
    return take(&cursor, text);
}

static bool take_word(struct cursor *cursor, const char *word)
{
    struct cursor after = *cursor;
    if (!take(&after, word) || (after.at < after.end && is_in_name(*after.at)))
        return false;
    *cursor = after;
    return true;
}

static bool take_name(struct cursor *cursor)
{
    if (!is_letter(peek(cursor)))
        return false;
    while (cursor->at < cursor->end && is_in_name(*cursor->at))
        cursor->at++;
    return true;
}

static uint32_t take_label(struct cursor *cursor)
{
    uint32_t label = 0;
    peek(cursor);
    while (cursor->at < cursor->end && is_digit(*cursor->at))
        label = 10 * label + (uint32_t)(*cursor->at++ - '0');
    return label;
}

/* The first `mark` outside strings, or the end. */
static const char *find_mark(struct cursor cursor, char mark)
{
    char quote = 0;
    for (; cursor.at < cursor.end && (quote || *cursor.at != mark); cursor.at++)
        if (quote ? *cursor.at == quote : *cursor.at == '"' || *cursor.at == '\'')
            quote = (char)(quote ? '\0' : *cursor.at);
    return cursor.at;
}

/* By its name, as compilers go, unless a statement starts where only free form has one. */
static bool is_fixed_form(const struct source_file *file)
{
    const char *dot = strrchr(file->path, '.');
    struct cursor suffix = {dot, dot ? dot + strlen(dot) : NULL};
    if (!dot ||
        !(take_word(&suffix, ".f") || take_word(&suffix, ".for") || take_word(&suffix, ".ftn") ||
          take_word(&suffix, ".fpp") || take_word(&suffix, ".f77")))
        return false;
    for (uint32_t number = 1; number <= file->line_count; number++) {
        struct source_line line = sd3i_source_line(file, number);
        size_t indent = strspn(line.text, " ");
        if (indent < 5 && indent < line.length && is_letter(line.text[indent]) &&
            !strchr("cCdD", line.text[0]))
            return false;
    }
    return true;
}

static void note_openmp(struct scanner *scanner, struct cursor rest)
{
    if (comes_next(rest, "&") || comes_next(rest, "declare") || comes_next(rest, "threadprivate") ||
        comes_next(rest, "flush"))
        return;
    bool ends = take(&rest, "end");
    bool is_threaded =
        !comes_next(rest, "simd") && !comes_next(rest, "atomic") && !comes_next(rest, "critical");
    for (size_t i = scanner->loops.count; is_threaded && i-- > 0;) {
        struct open_loop *loop = &scanner->loops.items[i];
        if (loop->holds_openmp)
            break;
        loop->holds_openmp = true;
        if (!scanner->heads->list.items[loop->head].refusal)
            scanner->heads->list.items[loop->head].refusal = HOLDS_OPENMP;
    }
    bool is_block = take(&rest, "target");
    is_block |= take(&rest, "teams");
    is_block |= take(&rest, "parallel");
    /* A directive for one loop need not have an end. */
    is_block &= !comes_next(rest, "do") && !comes_next(rest, "loop") &&
                !comes_next(rest, "distribute") && !comes_next(rest, "simd");
    if (is_block)
        scanner->regions = ends ? scanner->regions - (scanner->regions > 0) : scanner->regions + 1;
    scanner->has_directive = scanner->next.in_openmp = !ends;
    scanner->next.is_threaded = !ends && (is_threaded || scanner->next.is_threaded);
}

static void note_comment(struct scanner *scanner, struct cursor rest)
{
    if (take(&rest, "$omp"))
        note_openmp(scanner, rest);
    else if (take(&rest, "$acc") || take(&rest, "dir$") || take(&rest, "gcc$"))
        scanner->has_directive |= !comes_next(rest, "end");
}

static void note_loop(struct scanner *scanner, const char *start, struct cursor rest,
                      const char *refusal)
{
    struct open_loop outer = {0};
    if (scanner->loops.count)
        outer = scanner->loops.items[scanner->loops.count - 1];
    struct open_loop loop = {scanner->heads->list.count, take_label(&rest)};
    loop.in_openmp = outer.in_openmp || scanner->next.in_openmp || scanner->regions;
    loop.is_threaded = outer.is_threaded || scanner->next.is_threaded || scanner->regions;

    if (scanner->has_directive)
        refusal = HAS_DIRECTIVE;
    else if (loop.in_openmp)
        refusal = IN_OPENMP;
    else if (loop.label && loop.label == outer.label)
        refusal = "it shares its last statement with the loop around it";
    struct loop_head head = {(uint32_t)(start - scanner->file->bytes), refusal, loop.is_threaded};
    scanner->out_of_memory |=
        !ARRAY_PUSH(scanner->heads->list, head) || !ARRAY_PUSH(scanner->loops, loop);
}

/* `rest` follows "do". Fixed form needs no blanks, so `do10i=1,n` is a loop, and `done = 1` not. */
static bool is_loop(const struct scanner *scanner, struct cursor rest)
{
    if (rest.at < rest.end && is_in_name(*rest.at))
        return scanner->heads->is_fixed_form && is_digit(*rest.at) &&
               find_mark(rest, ',') < rest.end;
    return peek(&rest) != '=' && peek(&rest) != '(' && peek(&rest) != '%';
}

static void note_end(struct scanner *scanner, struct cursor rest)
{
    if (take_word(&rest, "do")) {
        scanner->loops.count -= scanner->loops.count > 0;
    } else if (!peek(&rest) || take_word(&rest, "function") || take_word(&rest, "subroutine")) {
        scanner->loops.count = scanner->regions = 0;
    }
}

/* `refusal` is what its place in the line holds against it. */
static void note_statement(struct scanner *scanner, struct cursor rest, const char *refusal)
{
    peek(&rest);
    const char *start = rest.at;
    uint32_t label = take_label(&rest);
    struct cursor named = rest;
    if (take_name(&named) && take(&named, ":") && peek(&named) != ':')
        rest = named;

    size_t open = scanner->loops.count;
    while (label && scanner->loops.count &&
           scanner->loops.items[scanner->loops.count - 1].label == label)
        scanner->loops.count--;
    struct cursor after = rest;
    if (take(&after, "do") && is_loop(scanner, after))
        note_loop(scanner, start, after, label ? "it has a label, which a jump may use" : refusal);
    else if (take(&rest, "end") && scanner->loops.count == open)
        note_end(scanner, rest);
    scanner->has_directive = false;
    scanner->next = (struct open_loop){0};
}

static void note_line(struct scanner *scanner, struct source_line line, bool follows_backslash)
{
    bool is_fixed = scanner->heads->is_fixed_form;
    struct cursor rest = {line.text, line.text + line.length};
    bool continues = is_fixed
                         ? line.length > 5 && strspn(line.text, " ") == 5 && line.text[5] != '0'
                         : scanner->is_continued;
    if (take(&rest, "#") && !(is_fixed && continues)) {
        scanner->heads->is_renumbered |= take_word(&rest, "line") || is_digit(peek(&rest));
        return;
    }
    if (!peek(&rest))
        return;
    if (is_fixed && continues) {
        rest.at = line.text + 6;
    } else if (*rest.at == '!' || (is_fixed && strchr("cC*", line.text[0]))) {
        note_comment(scanner, (struct cursor){rest.at + 1, rest.end});
        return;
    }
    /* Columns from 73 may hold sequence numbers. */
    rest.end = is_fixed && line.length > 72 && rest.at < line.text + 72 ? line.text + 72 : rest.end;
    rest.end = find_mark(rest, '!');
    while (rest.end > rest.at && (rest.end[-1] == ' ' || rest.end[-1] == '\t'))
        rest.end--;
    scanner->is_continued = rest.end > rest.at && rest.end[-1] == '&';

    const char *refusal = follows_backslash ? AFTER_CONTINUATION : NULL;
    if (line.text == scanner->file->bytes + scanner->file->mark_size && scanner->file->mark_size)
        refusal = NOT_FIRST;
    while (rest.at < rest.end && !scanner->out_of_memory) {
        struct cursor statement = {rest.at, find_mark(rest, ';')};
        if (!continues)
            note_statement(scanner, statement, refusal);
        continues = false;
        refusal = NOT_FIRST;
        rest.at = statement.end + (statement.end < rest.end);
    }
}

bool sd3i_find_fortran_loops(const struct source_file *file, struct loop_heads *heads)
{
    struct scanner scanner = {file, heads};
    heads->is_fixed_form = is_fixed_form(file);
    bool follows_backslash = false;
    for (uint32_t number = 1; number <= file->line_count && !scanner.out_of_memory; number++) {
        struct source_line line = sd3i_source_line(file, number);
        note_line(&scanner, line, follows_backslash);
        follows_backslash = line.length && line.text[line.length - 1] == '\\';
    }
    free(scanner.loops.items);
    return !scanner.out_of_memory;
}
