/* form_text.c - the forms that OpenMP allows, as far as the text shows them. */
#include "tracers/binary/source/form.h"

#include "tracers/binary/source/jumps.h"

#include <string.h>

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"
#define LOOSER_THAN_SHIFTS ", ? && || & | ^ == != < > <= >= and or"

static bool names(const struct text *text, uint32_t token, uint32_t name)
{
    return is_word(text, token) &&
           is_same_token(&text->tokens.items[token], &text->tokens.items[name]) &&
           !token_is(text, token - 1, ". ->");
}

static bool mentions(const struct text *text, uint32_t first, uint32_t end, uint32_t name)
{
    for (uint32_t at = first; at < end; at++)
        if (names(text, at, name))
            return true;
    return false;
}

/* An expression with no effect, that does not use the counter and has none of these operators. */
static bool is_operand(const struct text *text, uint32_t first, uint32_t end, uint32_t counter,
                       const char *operators)
{
    return first < end && find_token(text, first, end, ASSIGNMENTS " {") == NO_INDEX &&
           find_outer_token(text, first, end, operators) == NO_INDEX &&
           !mentions(text, first, end, counter);
}

/* The way that the step goes: 1, -1, or 0 if it is not canonical. */
static int direction_of(const struct text *text, uint32_t first, uint32_t end, uint32_t counter)
{
    if (end - first == 2) {
        uint32_t sign = names(text, first, counter) ? first + 1 : first;
        if (!names(text, 2 * first + 1 - sign, counter))
            return 0;
        return token_is(text, sign, "++") - token_is(text, sign, "--");
    }
    bool is_long = token_is(text, first + 1, "=") && names(text, first + 2, counter);
    uint32_t sign = first + (is_long ? 3 : 1);
    if (!names(text, first, counter) || token_is(text, sign + 1, "-") ||
        !is_operand(text, sign + 1, end, counter, is_long ? LOOSER_THAN_SHIFTS " << >> + -" : ","))
        return 0;
    return token_is(text, sign, is_long ? "+" : "+=") - token_is(text, sign, is_long ? "-" : "-=");
}

/* The way that the counter must go to reach the bound, or 0. */
static int way_to_bound(const struct text *text, uint32_t first, uint32_t end, uint32_t counter)
{
    bool is_left = names(text, first, counter);
    uint32_t sign = is_left ? first + 1 : end - 2;
    if (end - first < 3 || (!is_left && !names(text, end - 1, counter)) ||
        !is_operand(text, is_left ? first + 2 : first, is_left ? end : sign, counter,
                    LOOSER_THAN_SHIFTS))
        return 0;
    /* OpenMP reads `!=` as `<`, which is right for a count from 0. */
    if (token_is(text, sign, "!="))
        return token_is(text, counter + 2, "0") && counter + 4 == first &&
               find_token(text, end + 1, end + 3, "++") != NO_INDEX;
    int way = token_is(text, sign, "< <=") - token_is(text, sign, "> >=");
    return is_left ? way : -way;
}

/* Under a pragma the body is a function of its own, which nothing may jump into or out of. */
static bool has_plain_body(const struct text *text, const struct statement *loop, uint32_t counter)
{
    for (uint32_t at = loop->body; at < loop->tail; at++) {
        if (!is_word(text, at))
            continue;
        bool is_label = token_is(text, at + 1, ":") && token_is(text, at - 1, "; { } ) :") &&
                        !token_is(text, at, "default");
        if (token_is(text, at,
                     "extern alloca __builtin_alloca va_start va_arg setjmp sigsetjmp "
                     "co_await co_yield co_return") ||
            is_label || may_leave_c_loop(text, loop, at) ||
            (names(text, at, counter) &&
             (token_is(text, at - 1, "++ --") ||
              (token_is(text, at + 1, ASSIGNMENTS) && !token_is(text, at - 1, "*")))))
            return false;
    }
    return true;
}

/* Not `constexpr`, and with no structured binding, which clang cannot share. */
static bool may_hold_pragma(const struct text *text, uint32_t function, uint32_t keyword)
{
    uint32_t first = function;
    while (first > 0 && !token_is(text, first - 1, "; { }"))
        first--;
    if (find_token(text, first, find_token(text, function, keyword, "{"), "constexpr consteval") !=
        NO_INDEX)
        return false;
    for (uint32_t at = function; (at = find_token(text, at, keyword, "auto")) != NO_INDEX; at++)
        if (token_is(text, at + 1 + token_is(text, at + 1, "& &&"), "["))
            return false;
    return true;
}

static bool starts_line(const struct text *text, uint32_t token)
{
    const struct token *at = &text->tokens.items[token];
    return strspn(at->start - (at->column - 1), " \t") == at->column - 1;
}

uint32_t canonical_for(const struct text *text, const struct statement *loop, uint32_t function)
{
    uint32_t first = loop->keyword + 2, close = loop->body - 1;
    if (!token_is(text, loop->keyword, "for") || !starts_line(text, loop->keyword) ||
        text->tokens.items[loop->keyword].follows_pragma || token_is(text, loop->keyword - 1, "]"))
        return NO_INDEX;
    uint32_t start_end = find_outer_token(text, first, close, ";");
    uint32_t test_end =
        start_end == NO_INDEX ? NO_INDEX : find_outer_token(text, start_end + 1, close, ";");
    uint32_t equals = find_token(text, first, start_end, "=");
    if (test_end == NO_INDEX || equals == NO_INDEX || !is_word(text, equals - 1))
        return NO_INDEX;
    uint32_t counter = equals - 1;
    for (uint32_t at = first; at < counter; at++)
        if (!is_word(text, at) && (at == first || !token_is(text, at, "* :: < >")))
            return NO_INDEX;
    int direction = direction_of(text, test_end + 1, close, counter);
    return direction && direction == way_to_bound(text, start_end + 1, test_end, counter) &&
                   is_operand(text, equals + 1, start_end, counter, ",") &&
                   has_plain_body(text, loop, counter) &&
                   may_hold_pragma(text, function, loop->keyword)
               ? counter
               : NO_INDEX;
}

static bool has_plain_do_body(const struct text *text, const struct statement *loop)
{
    for (uint32_t at = loop->body; at < loop->tail; at++)
        if (token_is(text, at, "entry") || may_leave_fortran_loop(text, loop, at))
            return false;
    return true;
}

/* Neither a pure procedure nor a `do concurrent` may hold the directive, and no clause takes a
   name that `associate` makes. Two loops may end at one label, but a directive cannot. */
static bool may_hold_directive(const struct text *text, const struct statement *loop,
                               uint32_t function)
{
    for (uint32_t at = loop->parent; at != NO_INDEX; at = text->loops.items[at].parent) {
        const struct statement *outer = &text->loops.items[at];
        if (find_token(text, outer->keyword, outer->body, "concurrent") != NO_INDEX ||
            outer->last == loop->last)
            return false;
    }
    while (function > 0 && !token_is(text, function - 1, ";"))
        function--;
    return find_token(text, function, find_token(text, function, NO_INDEX, ";"),
                      "pure elemental") == NO_INDEX &&
           find_token(text, function, loop->keyword, "associate") == NO_INDEX;
}

uint32_t canonical_do(const struct text *text, const struct statement *loop, uint32_t function)
{
    uint32_t counter = loop->keyword + 1;
    counter += !is_word(text, counter);
    counter += token_is(text, counter, ",");
    /* With a label, it may be the target of a jump. */
    return is_word(text, loop->first) && starts_line(text, loop->first) &&
                   loop->last >= loop->body && is_word(text, counter) &&
                   token_is(text, counter + 1, "=") &&
                   !mentions(text, counter + 2, loop->body, counter) &&
                   has_plain_do_body(text, loop) && may_hold_directive(text, loop, function)
               ? counter
               : NO_INDEX;
}
