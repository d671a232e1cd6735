/* format.h - the formats of printf and scanf, for the plugin and for the runtime. */
#ifndef SD3_TRACERS_FORMAT_H
#define SD3_TRACERS_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum conversion_kind {
    CONVERTS_NOTHING, /* Takes no argument of its own. */
    CONVERTS_INTEGER, /* Pointers too, and the characters of printf. */
    CONVERTS_REAL,
    CONVERTS_STRING,
    CONVERTS_CHARACTERS, /* Of scanf, with no terminator. */
    CONVERTS_COUNT,
    CONVERTS_UNKNOWN /* Wide, numbered, allocating or malformed: what follows cannot be trusted. */
};

struct conversion {
    enum conversion_kind kind;
    unsigned bytes;     /* Of the integer or real. */
    uint64_t width;     /* 0 if there is none. */
    uint64_t precision; /* UINT64_MAX if there is none. */
    bool star_width;    /* To scanf, this suppresses the assignment. */
    bool star_precision;
    bool follows_text; /* Something other than white space comes before it. */
};

static inline uint64_t take_format_number(const char **text, bool *is_star)
{
    uint64_t number = 0;
    *is_star = **text == '*';
    for (*text += *is_star; **text >= '0' && **text <= '9'; ++*text)
        number = number * 10 + (uint64_t)(**text - '0');
    return number;
}

static inline bool is_letter_among(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static inline enum conversion_kind kind_of_conversion(char letter, bool is_long, bool scans)
{
    if (is_letter_among(letter, scans ? "diouxXp" : "diouxXpcbB"))
        return CONVERTS_INTEGER;
    if (is_letter_among(letter, "aAeEfFgG"))
        return CONVERTS_REAL;
    if (is_letter_among(letter, scans ? "s[c" : "s") && !is_long)
        return letter == 'c' ? CONVERTS_CHARACTERS : CONVERTS_STRING;
    if (is_letter_among(letter, scans ? "%" : "%m"))
        return CONVERTS_NOTHING;
    return letter == 'n' ? CONVERTS_COUNT : CONVERTS_UNKNOWN;
}

/* `length` is the modifier, of `letters` letters, and the conversion's own letter follows it. */
static inline unsigned bytes_of_conversion(const char *length, size_t letters, bool is_real)
{
    if (letters == 0)
        return length[0] == 'p' ? 8 : 4;
    if (length[0] == 'h')
        return letters == 1 ? 2 : 1;
    return is_real && (letters > 1 || length[0] != 'l') ? (unsigned)sizeof(long double) : 8;
}

/* Reads the next conversion, and moves `*format` past it. False if there is none. */
static inline bool take_conversion(const char **format, bool scans, struct conversion *conversion)
{
    const char *text = strchr(*format, '%');
    if (!text)
        return false;
    conversion->follows_text = *format + strspn(*format, " \t\n\v\f\r") < text;
    text += 1 + strspn(text + 1, scans ? "'" : "-+ #'0I");
    conversion->width = take_format_number(&text, &conversion->star_width);
    conversion->precision = UINT64_MAX;
    conversion->star_precision = false;
    if (*text == '.') {
        text++;
        conversion->precision = take_format_number(&text, &conversion->star_precision);
    }
    size_t letters = strspn(text, "hlLqjzZt");
    conversion->kind = kind_of_conversion(text[letters], letters > 0, scans);
    conversion->bytes = bytes_of_conversion(text, letters, conversion->kind == CONVERTS_REAL);
    text += letters;
    if (*text == '[') {
        text += 1 + (text[1] == '^');
        text += *text == ']';
        text += strcspn(text, "]");
    }
    *format = text + (*text != '\0');
    return true;
}

#endif
