/* text.h - small questions about texts and paths, whatever the locale. */
#ifndef SD3_BASE_TEXT_H
#define SD3_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* As strcmp, with NULL for "". */
static inline int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

/* What follows the last slash. */
static inline const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* Whether it can be part of a name or a number in C. */
static inline bool is_in_c_word(char byte)
{
    return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '$' || byte & 0x80;
}

/* FNV-1a, folded so that its low bits can choose a slot. */
static inline uint64_t hash_text(const char *text, size_t length)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return hash ^ hash >> 32;
}

#endif
