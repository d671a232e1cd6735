/* text_fortran.c - the tokens and `do` statements of Fortran, in free or fixed form. */
#include "tracers/binary/source/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARK_COLUMN = 6 /* In fixed form, a mark here continues the statement. */
};

struct scanner {
    struct text *text;
    uint32_t line;
    bool is_continued; /* The latest line of free form ended with `&`. */
    char quote;        /* That of a string that goes on in the next line. */
};

static bool end_statement(struct text *text)
{
    uint32_t count = (uint32_t)text->tokens.count;
    if (count == 0 || token_is(text, count - 1, ";"))
        return true;
    struct token end = {";", 1, text->tokens.items[count - 1].line, UINT32_MAX, .kind = TOKEN_SIGN};
    return ARRAY_PUSH(text->tokens, end);
}

static char *skip_string(struct scanner *scanner, char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at == scanner->quote) {
            scanner->quote = 0;
            return at + 1;
        }
        if (!isspace((unsigned char)*at))
            scanner->is_continued = *at == '&';
    }
    return at;
}

static char *skip_token(struct scanner *scanner, char *at, const char *end, enum token_kind *kind)
{
    *kind = TOKEN_LITERAL;
    if (!scanner->quote && (*at == '"' || *at == '\''))
        scanner->quote = *at++;
    if (scanner->quote) {
        at = skip_string(scanner, at, end);
        scanner->is_continued &= scanner->quote != 0;
    } else if (isdigit((unsigned char)*at)) {
        at += strspn(at, "0123456789");
    } else if (isalpha((unsigned char)*at)) {
        *kind = TOKEN_WORD;
        for (; isalnum((unsigned char)*at) || *at == '_'; at++)
            *at = (char)tolower((unsigned char)*at);
    } else {
        *kind = TOKEN_SIGN;
        at += 1 + (strchr("=<>/", at[0]) && at[1] == '=') + (at[0] == '=' && at[1] == '>');
    }
    return at;
}

static bool scan_line(struct scanner *scanner, char *start, const char *end, bool is_fixed_form)
{
    char *at = start + strspn(start, " \t\r");
    bool is_marked = is_fixed_form && at - start == MARK_COLUMN - 1 && *at != '0';
    if (at >= end || (*at == '!' && !is_marked) || *start == '#' ||
        (is_fixed_form && strchr("cC*dD", *start)))
        return true;
    if (is_fixed_form ? !is_marked : !scanner->is_continued) {
        scanner->quote = 0;
        if (!end_statement(scanner->text))
            return false;
    }
    at += is_marked || *at == '&';
    scanner->is_continued = false;
    while ((at += strspn(at, " \t\r")) < end && (scanner->quote || *at != '!')) {
        if (!scanner->quote && *at == '&') {
            scanner->is_continued = true;
            break;
        }
        struct token token = {at, 0, scanner->line, (uint32_t)(at - start) + 1};
        at = skip_token(scanner, at, end, &token.kind);
        token.length = (uint32_t)(at - token.start);
        if (!ARRAY_PUSH(scanner->text->tokens, token))
            return false;
    }
    return true;
}

bool scan_fortran(struct text *text, char *code, bool is_fixed_form)
{
    struct scanner scanner = {text};
    while (*code) {
        char *end = code + strcspn(code, "\n");
        scanner.line++;
        if (!scan_line(&scanner, code, end, is_fixed_form))
            return false;
        code = end + (*end == '\n');
    }
    return end_statement(text);
}

/* 0 if the token is no label. */
static unsigned long label_at(const struct text *text, uint32_t token)
{
    const struct token *at = &text->tokens.items[token];
    return at->kind == TOKEN_LITERAL ? strtoul(at->start, NULL, 10) : 0;
}

/* Ends the open loops that a statement ends. Until then, a loop's parent is the open one before. */
static uint32_t close_loops(struct text *text, uint32_t open, uint32_t first, uint32_t last)
{
    unsigned long label = label_at(text, first);
    uint32_t word = first + (label != 0);
    bool is_end = token_is(text, word, "enddo") ||
                  (token_is(text, word, "end") && token_is(text, word + 1, "do"));
    while (open != NO_INDEX) {
        struct statement *loop = &text->loops.items[open];
        unsigned long wanted = label_at(text, loop->keyword + 1);
        if (wanted ? wanted != label : !is_end)
            break;
        loop->tail = is_end || token_is(text, word, "continue") ? first : last + 1;
        loop->last = last;
        open = loop->parent;
        if (is_end)
            break;
    }
    return open;
}

bool find_fortran_loops(struct text *text)
{
    uint32_t open = NO_INDEX;
    for (uint32_t first = 0, last; first < text->tokens.count; first = last + 1) {
        last = find_token(text, first, NO_INDEX, ";");
        uint32_t keyword = first + (label_at(text, first) != 0);
        keyword += is_word(text, keyword) && token_is(text, keyword + 1, ":") ? 2 : 0;
        if (!token_is(text, keyword, "do") || token_is(text, keyword + 1, "= ( % =>")) {
            open = close_loops(text, open, first, last);
            continue;
        }
        uint32_t control = keyword + 1 + (label_at(text, keyword + 1) != 0);
        bool is_endless = control == last ||
                          (token_is(text, control, "while") && token_is(text, control + 3, "true"));
        /* One that is never closed keeps only its heading. */
        struct statement loop = {first, keyword, last + 1, last + 1, last, open, is_endless};
        open = (uint32_t)text->loops.count;
        if (!ARRAY_PUSH(text->loops, loop))
            return false;
    }
    return true;
}
