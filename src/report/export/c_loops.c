/* c_loops.c - the loop heads of C and C++, from one pass over the tokens. */
#include "base/text.h"
#include "report/export/loop_heads.h"

#include <stdlib.h>
#include <string.h>

struct token {
    const char *text;
    size_t length; /* 0 at the end of the file, or of a directive. */
};

enum scope_kind {
    BRACES,
    PARENTHESES,
    CONDITION, /* The parentheses of an `if`, `for`, `while` or `switch`. */
    STATEMENT  /* A `for`, or what an OpenMP directive applies to. */
};

struct scope {
    enum scope_kind kind;
    size_t head; /* Of a `for`: one more than its place in the list. */
    bool holds_openmp;
    /* The rest is inherited. */
    bool in_openmp;
    bool is_threaded;
};

struct scanner {
    const struct source_file *file;
    struct loop_heads *heads;
    const char *next;
    const char *end;
    ARRAY_OF(struct scope) scopes; /* The first is the file. */
    struct token previous;
    bool starts_statement; /* The next token does, for certain. */
    bool may_end;          /* The open statements end here, unless the next token goes on. */
    bool has_directive;    /* One for a loop has come since the last token. */
    bool out_of_memory;
};

static bool is(struct token token, const char *word)
{
    return token.length && *token.text == *word && strncmp(token.text, word, token.length) == 0 &&
           strlen(word) == token.length;
}

static bool is_any(struct token token, const char *const *words)
{
    while (*words && !is(token, *words))
        words++;
    return *words;
}
#define IS_ANY(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

/* The length of a backslash and the line's end after it, or 0. */
static size_t splice_length(const char *at)
{
    size_t blanks = *at == '\\' ? strspn(at + 1, " \t\r") : 0;
    return *at == '\\' && at[1 + blanks] == '\n' ? blanks + 2 : 0;
}

/* Just past `mark`, or else the end of the file. */
static const char *past(const struct scanner *scanner, const char *from, const char *mark)
{
    const char *found = memmem(from, (size_t)(scanner->end - from), mark, strlen(mark));
    return found ? found + strlen(mark) : scanner->end;
}

static void skip_blanks(struct scanner *scanner, bool in_directive)
{
    const char *at = scanner->next;
    while (at < scanner->end && !(in_directive && *at == '\n')) {
        if (at[0] == '/' && at[1] == '*') {
            at = past(scanner, at + 2, "*/");
        } else if (at[0] == '/' && at[1] == '/') {
            while (at < scanner->end && *at != '\n')
                at += splice_length(at) ? splice_length(at) : 1;
        } else if (splice_length(at)) {
            at += splice_length(at);
        } else if ((unsigned char)*at <= ' ') {
            at++;
        } else {
            break;
        }
    }
    scanner->next = at;
}

/* An unclosed one ends with its line, as the apostrophes under `#if 0` do. */
static const char *past_literal(const struct scanner *scanner, const char *at)
{
    char quote = *at++;
    while (at < scanner->end && *at != quote && *at != '\n')
        at += splice_length(at) ? splice_length(at) : 1U + (*at == '\\' && at + 1 < scanner->end);
    return at + (*at == quote);
}

static const char *past_raw_string(const struct scanner *scanner, const char *quote)
{
    char closing[sizeof ")0123456789abcdef\""] = ")";
    size_t length = 0;
    while (length < sizeof closing - sizeof ")\"" && !strchr("()\" \\\n", quote[1 + length]))
        length++;
    if (quote[1 + length] != '(')
        return quote;
    *(char *)mempcpy(closing + 1, quote + 1, length) = '"';
    return past(scanner, quote + length + 2, closing);
}

static struct token read_token(struct scanner *scanner, bool in_directive)
{
    skip_blanks(scanner, in_directive);
    const char *start = scanner->next, *at = start;
    if (at == scanner->end || *at == '\n')
        return (struct token){start, 0};
    while (is_in_c_word(*at) || (*at == '\'' && is_digit(*start) && is_in_c_word(at[1])))
        at++;
    struct token word = {start, (size_t)(at - start)};
    if (*at == '"' && IS_ANY(word, "R", "LR", "uR", "UR", "u8R"))
        at = past_raw_string(scanner, at);
    else if (at == start)
        at = *at == '"' || *at == '\'' ? past_literal(scanner, at) : at + 1;
    scanner->next = at;
    return (struct token){start, (size_t)(at - start)};
}

static struct scope *innermost(const struct scanner *scanner)
{
    return &scanner->scopes.items[scanner->scopes.count - 1];
}

static struct scope *open_scope(struct scanner *scanner, enum scope_kind kind)
{
    struct scope scope = *innermost(scanner);
    scope.kind = kind;
    scope.head = 0;
    scope.holds_openmp = false;
    scanner->out_of_memory |= !ARRAY_PUSH(scanner->scopes, scope);
    return innermost(scanner);
}

static void close_statements(struct scanner *scanner)
{
    while (scanner->scopes.count > 1 && innermost(scanner)->kind == STATEMENT)
        scanner->scopes.count--;
}

/* Branches of an `#if` may leave brackets unbalanced, so any kind closes any other. */
static enum scope_kind close_brackets(struct scanner *scanner)
{
    close_statements(scanner);
    enum scope_kind kind = innermost(scanner)->kind;
    scanner->scopes.count -= scanner->scopes.count > 1;
    return kind;
}

static void note_openmp(struct scanner *scanner, struct token name)
{
    if (IS_ANY(name, "declare", "threadprivate", "begin", "end", "requires", "flush"))
        return;
    if (scanner->may_end)
        close_statements(scanner);
    scanner->may_end = false;
    /* These three may stand in a parallel loop. */
    bool is_threaded = !IS_ANY(name, "simd", "atomic", "critical");
    for (size_t i = scanner->scopes.count; is_threaded && i-- > 0;) {
        struct scope *scope = &scanner->scopes.items[i];
        if (scope->holds_openmp)
            break;
        scope->holds_openmp = true;
        if (scope->head && !scanner->heads->list.items[scope->head - 1].refusal)
            scanner->heads->list.items[scope->head - 1].refusal = HOLDS_OPENMP;
    }
    if (IS_ANY(name, "barrier", "taskwait", "taskyield", "cancel", "cancellation"))
        return;
    struct scope *scope = open_scope(scanner, STATEMENT);
    scope->in_openmp = true;
    scope->is_threaded |= is_threaded;
    scanner->has_directive = true;
}

static void read_directive(struct scanner *scanner)
{
    struct token name = read_token(scanner, true);
    scanner->heads->is_renumbered |= is(name, "line") || is_digit(*name.text);
    if (is(name, "pragma")) {
        struct token first = read_token(scanner, true), second = read_token(scanner, true);
        if (is(first, "omp"))
            note_openmp(scanner, second);
        scanner->has_directive |=
            IS_ANY(first, "acc", "unroll", "nounroll", "unroll_and_jam", "nounroll_and_jam",
                   "ivdep", "simd", "vector", "novector", "loop") ||
            (IS_ANY(first, "GCC", "clang") && !is(second, "diagnostic"));
    }
    while (read_token(scanner, true).length)
        continue;
}

static const char *before_blanks(const char *start, const char *at)
{
    while (at > start && (at[-1] == ' ' || at[-1] == '\t' || at[-1] == '\r'))
        at--;
    return at;
}

static const char *refusal_of_position(const char *start, const char *keyword)
{
    const char *at = before_blanks(start, keyword);
    if (at == start)
        return NULL;
    if (at[-1] != '\n')
        return NOT_FIRST;
    at = before_blanks(start, at - 1);
    return at > start && at[-1] == '\\' ? AFTER_CONTINUATION : NULL;
}

static const char *refusal_of(const struct scanner *scanner, const char *keyword)
{
    const struct scope *scope = innermost(scanner);
    if (scanner->has_directive)
        return HAS_DIRECTIVE;
    if (scope->in_openmp)
        return IN_OPENMP;
    if (!scanner->starts_statement || scope->kind == PARENTHESES)
        return "it follows a macro or an attribute, which may be a directive";
    return refusal_of_position(scanner->file->bytes, keyword);
}

static void note_loop(struct scanner *scanner, const char *keyword)
{
    struct loop_head head = {(uint32_t)(keyword - scanner->file->bytes),
                             refusal_of(scanner, keyword), innermost(scanner)->is_threaded};
    if (ARRAY_PUSH(scanner->heads->list, head))
        open_scope(scanner, STATEMENT)->head = scanner->heads->list.count;
    else
        scanner->out_of_memory = true;
}

static void note_token(struct scanner *scanner, struct token token)
{
    if (scanner->may_end && !IS_ANY(token, "else", "catch"))
        close_statements(scanner);
    bool starts_statement = IS_ANY(token, ";", "{", "}", ":", "else", "do");
    if (is(token, "for")) {
        note_loop(scanner, token.text);
    } else if (is(token, "(")) {
        bool is_condition = IS_ANY(scanner->previous, "if", "for", "while", "switch", "constexpr");
        open_scope(scanner, is_condition ? CONDITION : PARENTHESES);
    } else if (is(token, "{")) {
        open_scope(scanner, BRACES);
    } else if (IS_ANY(token, ")", "}")) {
        starts_statement |= close_brackets(scanner) == CONDITION;
    }
    scanner->may_end = IS_ANY(token, ";", "}");
    scanner->starts_statement = starts_statement;
    scanner->has_directive = false;
    scanner->previous = token;
}

bool sd3i_find_c_loops(const struct source_file *file, struct loop_heads *heads)
{
    struct scanner scanner = {file, heads, file->bytes + file->mark_size, file->bytes + file->size,
                              .starts_statement = true};
    scanner.out_of_memory = !ARRAY_PUSH(scanner.scopes, (struct scope){BRACES});
    while (!scanner.out_of_memory) {
        struct token token = read_token(&scanner, false);
        if (!token.length)
            break;
        if (is(token, "#"))
            read_directive(&scanner);
        else
            note_token(&scanner, token);
    }
    free(scanner.scopes.items);
    return !scanner.out_of_memory;
}
