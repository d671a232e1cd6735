/* text_c.c - the tokens and loop statements of C and C++. */
#include "base/text.h"
#include "tracers/binary/source/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The end of the blank or comment that starts here, or else `at`. */
static const char *skip_space(const char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n')))
        return strchr(at, '\n') + 1;
    return at + (isspace((unsigned char)*at) != 0);
}

static const char *skip_quoted(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += 1 + (at[0] == '\\' && at[1]);
    return at + (*at == *start);
}

static const char *skip_raw_string(const char *quote)
{
    size_t length = strcspn(quote + 1, "(\n");
    for (const char *at = quote; (at = strchr(at + 1, ')'));)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return quote + strlen(quote);
}

static const char *skip_token(const char *at, enum token_kind *kind)
{
    static const char *const signs[] = {"<<=", ">>=", "<=>", "->", "++", "--", "<<", ">>",
                                        "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                        "*=",  "/=",  "%=",  "&=", "|=", "^=", "::"};
    *kind = TOKEN_LITERAL;
    if (*at == '"' || *at == '\'')
        return skip_quoted(at);
    if (is_in_c_word(*at)) {
        bool is_number = isdigit((unsigned char)*at);
        while (is_in_c_word(*at) || (is_number && (*at == '.' || *at == '\'')))
            at++;
        if (*at == '"' && at[-1] == 'R')
            return skip_raw_string(at);
        *kind = is_number ? TOKEN_LITERAL : TOKEN_WORD;
        return at;
    }
    *kind = TOKEN_SIGN;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (*at == signs[i][0] && starts_with(at, signs[i]))
            return at + strlen(signs[i]);
    return at + 1;
}

/* Takes a directive's tokens out again. A pragma matters if another cannot be put beside it. */
static bool drop_directive(struct text *text, uint32_t first, bool *follows_pragma)
{
    uint32_t end = (uint32_t)text->tokens.count;
    bool jumps = token_is(text, first + 1, "define") &&
                 find_token(text, first + 3, end, "break return goto") != NO_INDEX;
    *follows_pragma |= token_is(text, first + 1, "pragma") && token_is(text, first + 2, "GCC acc");
    text->tokens.count = first;
    return !jumps || ARRAY_PUSH(text->jumping_macros, text->tokens.items[first + 2]);
}

bool scan_c(struct text *text, const char *code)
{
    const char *line_start = code;
    uint32_t line = 1, directive = NO_INDEX;
    bool follows_pragma = false;
    for (const char *at = code;;) {
        if (directive != NO_INDEX && (*at == '\n' || !*at)) {
            if (!drop_directive(text, directive, &follows_pragma))
                return false;
            directive = NO_INDEX;
        }
        if (!*at)
            return true;
        const char *end = skip_space(at);
        if (end == at) {
            struct token token = {at, 0, line, (uint32_t)(at - line_start) + 1, NO_INDEX};
            end = skip_token(at, &token.kind);
            token.length = (uint32_t)(end - at);
            token.follows_pragma = follows_pragma;
            if (*at == '#' && directive == NO_INDEX)
                directive = (uint32_t)text->tokens.count;
            follows_pragma &= directive != NO_INDEX;
            if (!ARRAY_PUSH(text->tokens, token))
                return false;
        }
        for (; at < end; at++)
            if (*at == '\n') {
                line++;
                line_start = at + 1;
            }
    }
}

/* The token after the brackets that open here, or NO_INDEX. */
static uint32_t after(const struct text *text, uint32_t open, const char *bracket)
{
    return token_is(text, open, bracket) && text->tokens.items[open].partner != NO_INDEX
               ? text->tokens.items[open].partner + 1
               : NO_INDEX;
}

/* The token after the statement that starts here, or NO_INDEX. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static uint32_t skip_statement(const struct text *text, uint32_t at, int depth)
{
    while (at < text->tokens.count && depth < DEEPEST_ENTRY) {
        if (token_is(text, at, "{"))
            return after(text, at, "{");
        if (token_is(text, at, "if")) {
            at = after(text, at + 1 + token_is(text, at + 1, "constexpr"), "(");
            at = skip_statement(text, at, depth + 1);
            if (!token_is(text, at, "else"))
                return at;
            at++;
        } else if (token_is(text, at, "do")) {
            at = skip_statement(text, at + 1, depth + 1);
            at = token_is(text, at, "while") ? after(text, at + 1, "(") : NO_INDEX;
            return token_is(text, at, ";") ? at + 1 : NO_INDEX;
        } else if (is_word(text, at) && token_is(text, at + 1, ":")) {
            at += 2;
        } else if (token_is(text, at, "for while switch") ||
                   (is_word(text, at) && token_is(text, after(text, at + 1, "("), "{ for if"))) {
            at = after(text, at + 1, "("); /* A macro may stand for a heading. */
        } else {
            at = find_outer_token(text, at, NO_INDEX, "; }");
            return token_is(text, at, ";") ? at + 1 : at;
        }
    }
    return NO_INDEX;
}

static bool is_always_true(const struct text *text, uint32_t first, const char *end)
{
    return token_is(text, first + token_is(text, first, "1 true TRUE"), end);
}

static bool read_loop(const struct text *text, uint32_t keyword, struct statement *loop)
{
    bool is_do = token_is(text, keyword, "do");
    uint32_t body = is_do ? keyword + 1 : after(text, keyword + 1, "(");
    uint32_t tail = skip_statement(text, body, 0);
    uint32_t end = is_do ? skip_statement(text, keyword, 0) : tail;
    if (tail == NO_INDEX || end == NO_INDEX)
        return false;
    *loop = (struct statement){keyword, keyword, body, tail, end - 1};
    if (token_is(text, keyword, "for")) {
        uint32_t start_end = find_outer_token(text, keyword + 2, body, ";");
        loop->is_endless = start_end != NO_INDEX && is_always_true(text, start_end + 1, ";");
    } else {
        loop->is_endless = is_always_true(text, (is_do ? tail : keyword) + 2, ")");
    }
    return true;
}

bool find_c_loops(struct text *text)
{
    bool *is_tail = calloc(text->tokens.count + 1, sizeof *is_tail);
    bool succeeded = is_tail;
    for (uint32_t at = 0; succeeded && at < text->tokens.count; at++) {
        struct statement loop;
        if (!is_word(text, at) || is_tail[at] || !token_is(text, at, "for while do") ||
            !read_loop(text, at, &loop))
            continue;
        is_tail[loop.tail] |= loop.tail <= loop.last;
        /* `do ... while (0)` is only a block. */
        if (loop.last != loop.tail + 4 || !token_is(text, loop.tail + 2, "0 false"))
            succeeded = ARRAY_PUSH(text->loops, loop);
    }
    free(is_tail);
    return succeeded;
}
