/*
 * scan.c - the quick way onto a tape: valid JSON with no escape, exponent or very long number.
 *
 * Each function returns the text after what it took, or NULL to decline. The NUL that ends the text
 * matches nothing, so none reads past it.
 */
#include "report/load/tape.h"

#include "base/compiler.h"
#include "base/text.h"

enum {
    MOST_WHOLE_DIGITS = 18, /* They fit an int64_t. */
    MOST_REAL_DIGITS = 15   /* They fit a double exactly, so one division rounds correctly. */
};

/* `at` is just inside the quotes. */
static ALWAYS_INLINE const char *scan_string(const char *at, const char **text, uint32_t *length)
{
    *text = at;
    while (*at != '"' && *at != '\\' && (unsigned char)*at >= ' ')
        at++;
    *length = (uint32_t)(at - *text);
    return *at == '"' && at - *text < INT32_MAX ? at + 1 : NULL;
}

static const char *scan_number(const char *at, struct node *node)
{
    bool is_negative = *at == '-';
    const char *first = at += is_negative;
    uint64_t digits = 0, scale = 1;
    for (; is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    if (at == first || at - first > MOST_WHOLE_DIGITS || (*first == '0' && at - first > 1))
        return NULL;
    if (*at == '.') {
        for (at++; is_digit(*at); at++, scale *= 10)
            digits = 10 * digits + (uint64_t)(*at - '0');
        if (scale == 1 || is_negative || at - first > MOST_REAL_DIGITS + 1)
            return NULL;
        node->kind = NODE_REAL;
        node->as.real = (double)digits / (double)scale;
    } else if (is_negative && digits) {
        node->kind = NODE_NEGATIVE;
        node->as.negative = -(int64_t)digits;
    } else {
        node->kind = NODE_WHOLE;
        node->as.whole = digits;
    }
    const char next = *past_blanks(at);
    return next == ',' || next == '}' || next == ']' ? at : NULL;
}

static ALWAYS_INLINE const char *scan_literal(const char *at, const char *literal)
{
    while (*literal)
        if (*at++ != *literal++)
            return NULL;
    return at;
}

static const char *scan_scalar(const char *at, struct node *node)
{
    switch (*at) {
    case '"':
        node->kind = NODE_STRING;
        return scan_string(at + 1, &node->as.text, &node->count);
    case 't':
        node->kind = NODE_BOOLEAN;
        node->as.whole = 1;
        return scan_literal(at, "true");
    case 'f':
        node->kind = NODE_BOOLEAN;
        return scan_literal(at, "false");
    case 'n':
        return scan_literal(at, "null");
    default:
        return scan_number(at, node);
    }
}

static const char *scan_key(const char *at, struct node *node)
{
    if (*at != '"' || !(at = scan_string(at + 1, &node->key, &node->key_length)))
        return NULL;
    at = past_blanks(at);
    return *at == ':' ? past_blanks(at + 1) : NULL;
}

static const char *scan_value(struct tape *tape, const char *at, bool has_key, unsigned depth);

static const char *scan_items(struct tape *tape, const char *at, unsigned depth)
{
    const size_t place = tape->nodes.count - 1;
    const bool is_object = *at == '{';
    const char closer = is_object ? '}' : ']';
    uint32_t count = 0;
    for (at = past_blanks(at + 1); *at != closer; count++) {
        if (count && *at++ != ',')
            return NULL;
        if (!(at = scan_value(tape, past_blanks(at), is_object, depth + 1)))
            return NULL;
        at = past_blanks(at);
    }
    struct node *node = &tape->nodes.items[place];
    node->kind = is_object ? NODE_OBJECT : NODE_ARRAY;
    node->count = count;
    node->span = (uint32_t)(tape->nodes.count - place);
    return at + 1;
}

static const char *scan_value(struct tape *tape, const char *at, bool has_key, unsigned depth)
{
    if (depth == MOST_JSON_DEPTH || tape->nodes.count >= INT32_MAX ||
        !ARRAY_PUSH(tape->nodes, (struct node){.span = 1}))
        return NULL;
    struct node *node = &tape->nodes.items[tape->nodes.count - 1];
    if (has_key && !(at = scan_key(at, node)))
        return NULL;
    return *at == '{' || *at == '[' ? scan_items(tape, at, depth) : scan_scalar(at, node);
}

bool sd3i_tape_scan(struct tape *tape, struct cursor *cursor)
{
    size_t count = tape->nodes.count;
    const char *after = scan_value(tape, past_blanks(cursor->at), false, 0);
    if (after)
        cursor->at = after;
    else
        tape->nodes.count = count;
    return after != NULL;
}
