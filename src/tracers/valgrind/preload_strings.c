/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The C library's string functions read whole vectors, past the bytes that they need, which would
 * make false dependences. These tell of just the bytes that the standard's wording reads.
 */
#include "preload.h"

#include <ctype.h>
#include <emmintrin.h>
#include <locale.h>

#pragma weak __ctype_tolower_loc

enum {
    VECTOR = sizeof(__m128i)
};

typedef unsigned char byte;

static __m128i load(const byte *address)
{
    return _mm_loadu_si128((const void *)address);
}

static unsigned matches(__m128i one, __m128i other)
{
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(one, other));
}

/* The index of the first byte that is one of the two, or the limit. It tells of no read. */
static size_t find(const byte *text, int one, int other, size_t limit)
{
    size_t before = (uintptr_t)text % VECTOR;
    for (size_t index = 0; index < limit; index += VECTOR - before, before = 0) {
        __m128i bytes = load(text + index - before);
        unsigned found = (matches(bytes, _mm_set1_epi8((char)one)) |
                          matches(bytes, _mm_set1_epi8((char)other))) >>
                         before;
        if (found) {
            index += (size_t)__builtin_ctz(found);
            return index < limit ? index : limit;
        }
    }
    return limit;
}

static size_t search(const byte *text, int one, int other, size_t limit)
{
    size_t index = find(text, one, other, limit);
    tell_read(text, through(index, limit));
    return index;
}

static size_t length_of(const byte *text, size_t limit)
{
    return search(text, 0, 0, limit);
}

static bool is_near_page_end(const byte *address)
{
    return (uintptr_t)address % PAGE_BYTES > PAGE_BYTES - VECTOR;
}

/* Where the two first differ or end, or the limit. It tells of no read. */
static size_t find_difference(const byte *left, const byte *right, size_t limit, bool stops_at_nul)
{
    size_t index = 0;
    while (index < limit) {
        if (is_near_page_end(left + index) || is_near_page_end(right + index)) {
            if (left[index] != right[index] || (stops_at_nul && !left[index]))
                break;
            index++;
            continue;
        }
        __m128i bytes = load(left + index);
        unsigned stops = (matches(bytes, load(right + index)) ^ UINT16_MAX) |
                         (stops_at_nul ? matches(bytes, _mm_setzero_si128()) : 0);
        index += stops ? (size_t)__builtin_ctz(stops) : VECTOR;
        if (stops)
            break;
    }
    return index;
}

static int compare(const byte *left, const byte *right, size_t limit, bool stops_at_nul)
{
    size_t index = find_difference(left, right, limit, stops_at_nul);
    ask(REQUEST_READ_BOTH, (uintptr_t)left, (uintptr_t)right, through(index, limit));
    return index < limit ? left[index] - right[index] : 0;
}

static int compare_folded(const byte *left, const byte *right, size_t limit, const int *lower)
{
    size_t index = 0;
    while (index < limit && left[index] && lower[left[index]] == lower[right[index]])
        index++;
    ask(REQUEST_READ_BOTH, (uintptr_t)left, (uintptr_t)right, through(index, limit));
    return index < limit ? lower[left[index]] - lower[right[index]] : 0;
}

/* The two may overlap. It returns the end of the copy. */
static byte *move(byte *to, const byte *from, size_t size)
{
    size_t left = size;
    if ((uintptr_t)to - (uintptr_t)from >= size) {
        for (; left >= VECTOR; left -= VECTOR)
            _mm_storeu_si128((void *)(to + size - left), load(from + size - left));
        for (; left; left--)
            to[size - left] = from[size - left];
    } else {
        for (; left >= VECTOR; left -= VECTOR)
            _mm_storeu_si128((void *)(to + left - VECTOR), load(from + left - VECTOR));
        for (; left; left--)
            to[left - 1] = from[left - 1];
    }
    ask(REQUEST_COPY, (uintptr_t)to, (uintptr_t)from, size);
    return to + size;
}

static void fill(byte *to, int value, size_t size)
{
    size_t done = 0;
    for (; size - done >= VECTOR; done += VECTOR)
        _mm_storeu_si128((void *)(to + done), _mm_set1_epi8((char)value));
    for (; done < size; done++)
        to[done] = (byte)value;
    ask(REQUEST_WRITE, (uintptr_t)to, size, 0);
}

/* These two return the end of the text. */
static byte *copy_text(byte *to, const byte *from)
{
    return move(to, from, find(from, 0, 0, SIZE_MAX) + 1) - 1;
}

static byte *copy_padded(byte *to, const byte *from, size_t size)
{
    size_t length = length_of(from, size);
    fill(move(to, from, length), 0, size - length);
    return to + length;
}

/* How many bytes at the start are in the set, or are not. */
static size_t span(const byte *text, const byte *set, bool are_in_set)
{
    uint64_t members[4] = {!are_in_set};
    for (size_t i = length_of(set, SIZE_MAX); i-- > 0;)
        members[set[i] / 64] |= UINT64_C(1) << set[i] % 64;
    size_t index = 0;
    while ((members[text[index] / 64] >> text[index] % 64 & 1) == are_in_set)
        index++;
    tell_read(text, index + 1);
    return index;
}

/* Just past the last such byte, or 0. */
static size_t find_last(const byte *bytes, int value, size_t size)
{
    while (size && bytes[size - 1] != (byte)value)
        size--;
    return size;
}

REPLACE(20010, size_t, strlen, (const byte *text))
{
    return length_of(text, SIZE_MAX);
}

REPLACE(20020, size_t, strnlen, (const byte *text, size_t limit))
{
    return length_of(text, limit);
}

REPLACE(20030, const byte *, strchr, (const byte *text, int value))
{
    text += search(text, value, 0, SIZE_MAX);
    return *text == (byte)value ? text : NULL;
}

REPLACE(20040, const byte *, strchrnul, (const byte *text, int value))
{
    return text + search(text, value, 0, SIZE_MAX);
}

REPLACE(20050, const byte *, strrchr, (const byte *text, int value))
{
    size_t end = find_last(text, value, length_of(text, SIZE_MAX) + 1);
    return end ? text + end - 1 : NULL;
}

REPLACE(20060, const byte *, memchr, (const byte *bytes, int value, size_t size))
{
    size_t index = search(bytes, value, value, size);
    return index < size ? bytes + index : NULL;
}

REPLACE(20070, const byte *, rawmemchr, (const byte *bytes, int value))
{
    return bytes + search(bytes, value, value, SIZE_MAX);
}

REPLACE(20080, const byte *, memrchr, (const byte *bytes, int value, size_t size))
{
    size_t end = find_last(bytes, value, size), first = end ? end - 1 : 0;
    tell_read(bytes + first, size - first);
    return end ? bytes + first : NULL;
}

REPLACE(20090, int, strcmp, (const byte *left, const byte *right))
{
    return compare(left, right, SIZE_MAX, true);
}

REPLACE(20100, int, strncmp, (const byte *left, const byte *right, size_t limit))
{
    return compare(left, right, limit, true);
}

REPLACE(20110, int, memcmp, (const byte *left, const byte *right, size_t size))
{
    return compare(left, right, size, false);
}

REPLACE(20110, int, __memcmpeq, (const byte *left, const byte *right, size_t size))
{
    return compare(left, right, size, false);
}

REPLACE(20120, byte *, memmove, (byte * to, const byte *from, size_t size))
{
    return move(to, from, size) - size;
}

REPLACE(20120, byte *, memcpy, (byte * to, const byte *from, size_t size))
{
    return move(to, from, size) - size;
}

REPLACE(20130, byte *, mempcpy, (byte * to, const byte *from, size_t size))
{
    return move(to, from, size);
}

REPLACE(20140, byte *, memset, (byte * to, int value, size_t size))
{
    fill(to, value, size);
    return to;
}

REPLACE(20150, byte *, strcpy, (byte * to, const byte *from))
{
    copy_text(to, from);
    return to;
}

REPLACE(20160, byte *, stpcpy, (byte * to, const byte *from))
{
    return copy_text(to, from);
}

REPLACE(20170, byte *, strncpy, (byte * to, const byte *from, size_t size))
{
    copy_padded(to, from, size);
    return to;
}

REPLACE(20180, byte *, stpncpy, (byte * to, const byte *from, size_t size))
{
    return copy_padded(to, from, size);
}

REPLACE(20190, byte *, strcat, (byte * to, const byte *from))
{
    copy_text(to + length_of(to, SIZE_MAX), from);
    return to;
}

REPLACE(20200, byte *, strncat, (byte * to, const byte *from, size_t limit))
{
    byte *end = to + length_of(to, SIZE_MAX);
    fill(move(end, from, length_of(from, limit)), 0, 1);
    return to;
}

REPLACE(20210, size_t, strspn, (const byte *text, const byte *set))
{
    return span(text, set, true);
}

REPLACE(20220, size_t, strcspn, (const byte *text, const byte *set))
{
    return span(text, set, false);
}

REPLACE(20230, const byte *, strpbrk, (const byte *text, const byte *set))
{
    text += span(text, set, false);
    return *text ? text : NULL;
}

REPLACE(20240, const byte *, strstr, (const byte *text, const byte *sought))
{
    size_t length = length_of(sought, SIZE_MAX);
    for (const byte *at = text; length; at++) {
        at += find(at, *sought, 0, SIZE_MAX);
        size_t matched = find_difference(at, sought, length, true);
        if (matched >= length || !at[matched]) {
            tell_read(text, (size_t)(at - text) + through(matched, length));
            return matched >= length ? at : NULL;
        }
    }
    return text;
}

REPLACE(20250, int, strcasecmp, (const byte *left, const byte *right))
{
    return compare_folded(left, right, SIZE_MAX, *__ctype_tolower_loc());
}

REPLACE(20260, int, strncasecmp, (const byte *left, const byte *right, size_t limit))
{
    return compare_folded(left, right, limit, *__ctype_tolower_loc());
}

REPLACE(20270, int, strcasecmp_l, (const byte *left, const byte *right, locale_t locale))
{
    return compare_folded(left, right, SIZE_MAX, locale->__ctype_tolower);
}

REPLACE(20280, int, strncasecmp_l,
        (const byte *left, const byte *right, size_t limit, locale_t locale))
{
    return compare_folded(left, right, limit, locale->__ctype_tolower);
}

extern char **__environ; /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#pragma weak __environ

/* It tells only of the name, and the search makes no call, which would count as work. So a profile
   does not depend on variables that nothing uses. */
REPLACE(20290, const byte *, getenv, (const byte *name))
{
    size_t length = length_of(name, SIZE_MAX);
    for (char **variable = __environ; length && variable && *variable; variable++) {
        const byte *text = (const byte *)*variable;
        size_t same = 0;
        while (same < length && text[same] == name[same])
            same++;
        if (same == length && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}
