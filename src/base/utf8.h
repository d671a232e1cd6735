/* utf8.h - stepping through text that may hold any bytes, whatever the locale. */
#ifndef SD3_BASE_UTF8_H
#define SD3_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes in the well-formed character that starts NUL-terminated `text`, or 0 if none does. */
static inline size_t utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;

    /* These second bytes would make an overlong form, a surrogate, or more than U+10FFFF. */
    if ((lead == 0xE0 && bytes[1] < 0xA0) || (lead == 0xED && bytes[1] > 0x9F) ||
        (lead == 0xF0 && bytes[1] < 0x90) || (lead == 0xF4 && bytes[1] > 0x8F))
        return 0;
    size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    for (size_t i = 1; i < length; i++)
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

/* Of a well-formed character with 2 to 4 bytes. */
static inline uint32_t utf8_character(const char *text, size_t length)
{
    uint32_t character = (unsigned char)text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        character = character << 6 | ((unsigned char)text[i] & 0x3FU);
    return character;
}

/* Marks of direction, separators of lines, and spaces of no width. */
static inline bool is_deceptive(uint32_t character)
{
    return character == 0x061C || character == 0x200B || character == 0x200E ||
           character == 0x200F || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2060 && character <= 0x206F) || character == 0xFEFF;
}

/* As utf8_length, but 0 for a control character or a deceptive one too. */
static inline size_t printable_length(const char *text)
{
    size_t length = utf8_length(text);
    if (length <= 1)
        return length && *text >= ' ' && *text != 0x7F;
    uint32_t character = utf8_character(text, length);
    return character < 0xA0 || is_deceptive(character) ? 0 : length;
}

#endif
