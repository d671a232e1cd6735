/* utf8.h - stepping through text that may hold any bytes, whatever the locale. */
#ifndef SD3_BASE_UTF8_H
#define SD3_BASE_UTF8_H

#include <stddef.h>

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

/* As utf8_length, but 0 for a control character too. */
static inline size_t printable_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < ' ' || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0))
        return 0;
    return utf8_length(text);
}

#endif
