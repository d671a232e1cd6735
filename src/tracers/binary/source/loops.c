/*
 * loops.c - finds the source loop that each machine loop was made from.
 *
 * The evidence is a loop's *controls*: those of its own branches that leave it or repeat it. A
 * loop that the source spells has a control in its heading.
 */
#include "tracers/binary/source/study.h"

#include <stdlib.h>

struct search {
    struct study *study;
    uint32_t loop;
    ARRAY_OF(struct origin) controls;
    ARRAY_OF(struct origin) code; /* Both have only what has a position. */
};

static void gather(struct search *search)
{
    const struct study *study = search->study;
    const struct routine *routine = study->routine;
    const struct machine_loop *loop = &routine->loops.items[search->loop];
    for (size_t i = 0; i < loop->blocks.count; i++) {
        uint32_t index = loop->blocks.items[i], last = last_of(routine, index);
        const struct block *block = &routine->blocks.items[index];
        for (uint32_t at = block->first; at <= last; at++)
            if (study->origins[at].position.file)
                note_success(study->source, ARRAY_PUSH(search->code, study->origins[at]));
        /* A block that runs on into the header has no branch of its own. */
        bool repeats =
            has_edge(routine, index, loop->header) &&
            (block->successors.count > 1 || last + 1 != routine->blocks.items[loop->header].first);
        if (block->loop == search->loop && block->end != ENDS_IN_CALL &&
            study->origins[last].position.file &&
            (repeats || leaves_loop(routine, search->loop, index)))
            note_success(study->source, ARRAY_PUSH(search->controls, study->origins[last]));
    }
    if (!search->controls.count && search->code.count)
        note_success(study->source,
                     ARRAY_PUSH(search->controls, search->code.items[search->code.count - 1]));
}

static bool has_most_code(const struct search *search, const struct scope *body)
{
    size_t count = 0;
    for (size_t i = 0; i < search->code.count; i++)
        count += lies_in(search->code.items[i].scope, body);
    return 4 * count >= 3 * search->code.count;
}

static bool has_all_controls(const struct search *search, const struct scope *body)
{
    for (size_t i = 0; i < search->controls.count; i++)
        if (!lies_in(search->controls.items[i].scope, body))
            return false;
    return true;
}

static struct loop_match locate(struct study *study, struct origin origin, const struct scope *body)
{
    struct loop_match match = {{position_in(origin, body), body}};
    match.text = read_text(study->source, match.origin.position.file);
    if (match.text)
        match.statement = loop_around(match.text, token_of(&match, origin));
    return match;
}

static bool is_claimed_around(const struct search *search, const struct loop_match *match)
{
    const struct machine_loop *loops = search->study->routine->loops.items;
    for (uint32_t at = loops[search->loop].parent; at != NO_INDEX; at = loops[at].parent) {
        const struct loop_match *around = &search->study->loops[at];
        if (around->statement == match->statement && around->origin.scope == match->origin.scope)
            return true;
    }
    return false;
}

/* Clang puts the branch of a `do` at its closing brace. */
static bool is_in_heading(const struct loop_match *match, uint32_t token)
{
    return !is_in_body(match->statement, token) ||
           (token + 1 == match->statement->tail && token_is(match->text, token, "}") &&
            token_is(match->text, match->statement->keyword, "do"));
}

/* An inner loop's guard may also repeat or leave the outer one, so the outermost heading wins. */
static struct loop_match match_heading(const struct search *search, const struct scope *body)
{
    struct loop_match best = {0};
    for (size_t i = 0; i < search->controls.count; i++) {
        struct loop_match match = locate(search->study, search->controls.items[i], body);
        if (!match.statement || !is_in_heading(&match, token_of(&match, search->controls.items[i])))
            continue;
        match.is_certain = !is_claimed_around(search, &match);
        if (!match.is_certain && search->study->is_literal)
            continue;
        if (!best.statement || match.is_certain > best.is_certain ||
            (match.is_certain == best.is_certain && match.statement->first < best.statement->first))
            best = match;
    }
    return best;
}

/* All the code of a macro or an initializer has one position: that of its name or brace. */
static bool is_from_one_token(const struct search *search, const struct loop_match *match)
{
    uint32_t token = token_of(match, search->controls.items[0]);
    size_t count = 0;
    for (size_t i = 0; i < search->code.count; i++)
        count += token_of(match, search->code.items[i]) == token;
    bool is_macro = is_word(match->text, token) && token_is(match->text, token + 1, "( ;");
    bool is_declaration = (is_word(match->text, token) && is_word(match->text, token - 1)) ||
                          token_is(match->text, token, "{");
    return 2 * count >= search->code.count && (is_macro || is_declaration);
}

static bool names_scalar(const struct study *study, const struct token *token)
{
    bool is_named = false;
    for (size_t i = 0; study->procedure && i < study->procedure->locals.count; i++) {
        const struct local *local = &study->procedure->locals.items[i];
        if (!spells(token, local->name))
            continue;
        if (!is_scalar(type_of(local->entry)))
            return false;
        is_named = true;
    }
    return is_named;
}

/* Not a keyword, nor a part of `.and.`, `1.5d0` or `1.5_dp`. */
static bool is_name(const struct text *text, uint32_t token)
{
    return is_word(text, token) && !token_is(text, token, "then else end if endif") &&
           !token_is(text, token + 1, ".") && !token_is(text, token - 1, ". _") &&
           !(token > 0 && text->tokens.items[token - 1].kind == TOKEN_LITERAL);
}

/* Whether the Fortran statement with a token could make a loop of its own,
   as one on arrays does. */
static bool may_be_on_arrays(const struct study *study, const struct text *text, uint32_t at)
{
    if (at == NO_INDEX)
        return true;
    while (at > 0 && !token_is(text, at - 1, ";"))
        at--;
    for (; at < text->tokens.count && !token_is(text, at, ";"); at++)
        if (token_is(text, at, ": [ forall read write") ||
            (is_name(text, at) && !token_is(text, at + 1, "(") &&
             !names_scalar(study, &text->tokens.items[at])))
            return true;
    return false;
}

/* A loop with no test has no code in its heading, and an optimizer may lose a branch's line. */
static struct loop_match match_body(const struct search *search, const struct scope *body)
{
    struct loop_match match = locate(search->study, search->controls.items[0], body);
    for (size_t i = 1; match.statement && i < search->controls.count; i++) {
        uint32_t token = token_of(&match, search->controls.items[i]);
        while ((token < match.statement->first || token > match.statement->last) &&
               match.statement->parent != NO_INDEX)
            match.statement = &match.text->loops.items[match.statement->parent];
        if (token < match.statement->first || token > match.statement->last)
            match.statement = NULL;
    }
    if (!match.statement)
        return (struct loop_match){0};
    const struct statement *statement = match.statement;
    bool is_claimed = is_claimed_around(search, &match);
    bool is_fortran = match.origin.position.file->is_fortran;
    bool may_hide_loops =
        find_token(match.text, statement->body, statement->tail, is_fortran ? "goto go" : "goto") !=
            NO_INDEX ||
        (is_fortran &&
         (is_claimed || may_be_on_arrays(search->study, match.text,
                                         token_of(&match, search->controls.items[0]))));
    if ((is_claimed || !statement->is_endless) &&
        (search->study->is_literal || may_hide_loops ||
         (!is_fortran && is_from_one_token(search, &match))))
        return (struct loop_match){0};
    match.is_certain = statement->is_endless && !is_claimed && search->study->is_literal;
    return match;
}

/* Without a statement, a loop goes by its first control. */
static struct loop_match match_nothing(const struct search *search, const struct scope *body)
{
    struct origin first = {0};
    for (size_t i = 0; i < search->controls.count; i++) {
        struct position at = position_in(search->controls.items[i], body);
        if (at.file && (!first.position.file || at.line < first.position.line ||
                        (at.line == first.position.line && at.column < first.position.column)))
            first = (struct origin){at, body};
    }
    return (struct loop_match){blamed(first)};
}

static struct loop_match match_loop(const struct search *search)
{
    const struct scope *body = body_of(search->controls.items[0]);
    while (body && body->parent && !has_all_controls(search, body))
        body = body->parent->body;
    for (;; body = body->parent->body) {
        struct loop_match match = match_heading(search, body);
        /* An inlined call may be just the test of its caller's loop. */
        if (!match.statement && body && body->parent && !has_most_code(search, body))
            continue;
        match = match.statement ? match : match_body(search, body);
        if (!match.statement)
            return match_nothing(search, body);
        const struct token *keyword = &match.text->tokens.items[match.statement->keyword];
        match.origin.position.line = keyword->line;
        match.origin.position.column = keyword->column;
        return match;
    }
}

/* One macro or array assignment may make several loops. Only an optimizer makes copies of one, and
   those lie side by side. */
static uint32_t count_twins(const struct study *study, uint32_t loop)
{
    const struct machine_loop *loops = study->routine->loops.items;
    const struct loop_match *match = &study->loops[loop];
    uint32_t count = 0;
    for (uint32_t at = study->is_literal ? loop - 1 : loops[loop].parent; at != NO_INDEX;
         at = study->is_literal ? at - 1 : loops[at].parent)
        count += study->loops[at].origin.scope == match->origin.scope &&
                 is_same_place(study->loops[at].origin.position, match->origin.position);
    return count;
}

bool source_is_in_body(struct source *source, const struct routine *routine, uint32_t loop,
                       uint32_t instruction)
{
    const struct study *study = study_of(source, routine);
    const struct loop_match *match = study ? &study->loops[loop] : NULL;
    return match && match->statement &&
           !is_in_heading(match, token_of(match, study->origins[instruction]));
}

void match_loops(struct study *study)
{
    struct search search = {study};
    for (; study->unit && search.loop < study->routine->loops.count; search.loop++) {
        struct loop_match *match = &study->loops[search.loop];
        search.controls.count = search.code.count = 0;
        gather(&search);
        if (search.controls.count)
            *match = match_loop(&search);
        if (!match->statement && match->origin.position.file)
            match->twin = count_twins(study, search.loop);
    }
    free(search.controls.items);
    free(search.code.items);
}
