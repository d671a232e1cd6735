/*
 * tape.h - one JSON value as a flat list of nodes, each followed by what it holds.
 *
 * json-c parses any value, and words every error. Its trees cost a microsecond and some hundred
 * bytes a node, so a scanner first tries the plain records that make up nearly all of a profile.
 */
#ifndef SD3_REPORT_LOAD_TAPE_H
#define SD3_REPORT_LOAD_TAPE_H

#include "base/array.h"

#include <sd3/status.h>

#include <stdint.h>

enum {
    MOST_JSON_DEPTH = 64
};

enum node_kind {
    NODE_NULL,
    NODE_BOOLEAN,  /* as.whole is 0 or 1. */
    NODE_WHOLE,    /* as.whole */
    NODE_NEGATIVE, /* as.negative */
    NODE_REAL,     /* as.real */
    NODE_STRING,   /* as.text, of `count` bytes, with no NUL after them. */
    NODE_ARRAY,    /* This and the next are followed by their `count` items. */
    NODE_OBJECT,
    NODE_UNREAD_ARRAY /* Its `count` items are still text, from as.text on. See outline.h. */
};

struct node {
    const char *key; /* In an object. No NUL follows it. */
    uint32_t key_length;
    enum node_kind kind;
    uint32_t count;
    uint32_t span; /* Nodes from this to its next sibling. */
    union {
        uint64_t whole;
        int64_t negative;
        double real;
        const char *text;
    } as;
};

/* All zero is empty. It borrows the text that it was parsed from. */
struct tape {
    ARRAY_OF(struct node) nodes;
    ARRAY_OF(struct json_object *) trees; /* These hold the strings that json-c decoded. */
};

/* A place in a text that has a NUL at `end`. */
struct cursor {
    const char *at;
    const char *end;
    const char *error; /* Static. What is wrong at `at`, after SD3_E_SYNTAX. */
};

static inline const char *past_blanks(const char *at)
{
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

/*
 * Appends the value at the cursor, and moves past it. Returns SD3_E_SYNTAX, SD3_E_TRUNCATED,
 * SD3_E_LIMIT or SD3_E_MEMORY if it cannot.
 */
sd3_status sd3i_tape_parse(struct tape *tape, struct cursor *cursor);

/* Its two ways. The scanner changes nothing if it declines, as it does at anything unusual. */
bool sd3i_tape_scan(struct tape *tape, struct cursor *cursor);
sd3_status sd3i_tape_parse_plainly(struct tape *tape, struct cursor *cursor);

void sd3i_tape_clear(struct tape *tape);
void sd3i_tape_free(struct tape *tape);

#endif
