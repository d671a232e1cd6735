/*
 * text.h - a source file's tokens and loop statements, as far as they show without preprocessing.
 *
 * Fortran is put in lower case, and each of its statements ends with a `;`.
 */
#ifndef SD3_BINARY_SOURCE_TEXT_H
#define SD3_BINARY_SOURCE_TEXT_H

#include "tracers/binary/source/units.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_SIGN
};

struct token {
    const char *start;
    uint32_t length;
    uint32_t line;
    uint32_t column;
    uint32_t partner; /* Of a bracket, or NO_INDEX. */
    enum token_kind kind;
    bool follows_pragma;
};

/* Its parts are given by their tokens. */
struct statement {
    uint32_t first;
    uint32_t keyword; /* In Fortran, a name or a label may come before it. */
    uint32_t body;
    uint32_t tail; /* After the body: `while (...);` or `end do`. Past `last` if there is none. */
    uint32_t last;
    uint32_t parent; /* A statement, or NO_INDEX. */
    bool is_endless; /* It has no test. */
};

typedef ARRAY_OF(struct token) token_list;

struct text {
    token_list tokens;
    token_list jumping_macros;        /* The names of those that spell a jump. */
    ARRAY_OF(struct statement) loops; /* By their starts. */
};

/* NULL if the file cannot be read, or has changed since the image was made. */
const struct text *read_text(struct source *source, struct source_file *file);

/* Each returns false if memory ran out. `code` ends with a zero. */
bool scan_c(struct text *text, const char *code);
bool scan_fortran(struct text *text, char *code, bool is_fixed_form);
bool find_c_loops(struct text *text);
bool find_fortran_loops(struct text *text);

/* Whether the token is one of these, which blanks separate. There is none past the end. */
bool token_is(const struct text *text, uint32_t token, const char *choices);
bool is_word(const struct text *text, uint32_t token);
bool is_same_token(const struct token *a, const struct token *b);
bool spells(const struct token *token, const char *name);

/* The first such token from `first` to before `end`, or NO_INDEX. */
uint32_t find_token(const struct text *text, uint32_t first, uint32_t end, const char *choices);

/* The same, but not within brackets. */
uint32_t find_outer_token(const struct text *text, uint32_t first, uint32_t end,
                          const char *choices);

/* The last token that starts at or before a position, or NO_INDEX. */
uint32_t token_at(const struct text *text, struct position position);

/* The innermost loop that has a token, or NULL. */
const struct statement *loop_around(const struct text *text, uint32_t token);

static inline bool is_in_body(const struct statement *loop, uint32_t token)
{
    return token >= loop->body && token < loop->tail;
}

enum file_fitness {
    FILE_AS_BUILT, /* As far as times tell. Only then is its size given. */
    FILE_NEWER,
    FILE_UNFIT /* Missing, empty, too large, or no regular file. */
};
enum file_fitness examine_file(const struct source *source, const char *path, size_t *size);

#endif
