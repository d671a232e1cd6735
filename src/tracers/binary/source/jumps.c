#include "tracers/binary/source/jumps.h"

#include "tracers/binary/source/study.h"

static bool is_in_switch(const struct text *text, const struct statement *loop, uint32_t token)
{
    for (uint32_t at = loop->body; (at = find_token(text, at, token, "switch")) != NO_INDEX; at++) {
        uint32_t close = text->tokens.items[at + 1].partner;
        if (close != NO_INDEX && token_is(text, close + 1, "{") &&
            text->tokens.items[close + 1].partner > token)
            return true;
    }
    return false;
}

static bool is_jumping_macro(const struct text *text, uint32_t token)
{
    for (size_t i = 0; i < text->jumping_macros.count; i++)
        if (is_same_token(&text->jumping_macros.items[i], &text->tokens.items[token]))
            return true;
    return false;
}

bool may_leave_c_loop(const struct text *text, const struct statement *loop, uint32_t token)
{
    return token_is(text, token, "return goto") || is_jumping_macro(text, token) ||
           (token_is(text, token, "break") && loop_around(text, token) == loop &&
            !is_in_switch(text, loop, token));
}

/* An `exit` or `cycle` with a name may mean a loop further out. */
bool may_leave_fortran_loop(const struct text *text, const struct statement *loop, uint32_t token)
{
    return token_is(text, token, "return goto") ||
           (token_is(text, token, "go") && token_is(text, token + 1, "to")) ||
           (token_is(text, token, "exit cycle") && is_word(text, token + 1)) ||
           (token_is(text, token, "exit") && token_is(text, token + 1, ";") &&
            loop_around(text, token) == loop);
}

uint32_t source_count_jumps(struct source *source, const struct routine *routine, uint32_t loop)
{
    const struct study *study = study_of(source, routine);
    const struct loop_match *match = study ? &study->loops[loop] : NULL;
    if (!match || !match->statement)
        return 0;
    uint32_t count = 0;
    for (uint32_t at = match->statement->body; at < match->statement->tail; at++)
        count += match->origin.position.file->is_fortran
                     ? may_leave_fortran_loop(match->text, match->statement, at)
                     : may_leave_c_loop(match->text, match->statement, at) ||
                           (token_is(match->text, at, "throw") &&
                            find_token(match->text, match->statement->body, at, "try") == NO_INDEX);
    return count;
}
