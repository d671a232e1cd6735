/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The functions on wide strings, for the reason in preload_strings.c. */
#include "preload.h"

static void tell_items_read(const wchar_t *text, size_t index, size_t limit)
{
    tell_read(text, through(index, limit) * sizeof *text);
}

/* The index of the first item that is one of the two, or the limit. */
static size_t search(const wchar_t *text, wchar_t one, wchar_t other, size_t limit)
{
    size_t index = 0;
    while (index < limit && text[index] != one && text[index] != other)
        index++;
    tell_items_read(text, index, limit);
    return index;
}

static int compare(const wchar_t *left, const wchar_t *right, size_t limit, bool stops_at_nul)
{
    size_t index = 0;
    while (index < limit && left[index] == right[index] && (left[index] || !stops_at_nul))
        index++;
    tell_items_read(left, index, limit);
    tell_items_read(right, index, limit);
    return index < limit ? (left[index] > right[index]) - (left[index] < right[index]) : 0;
}

REPLACE(30010, size_t, wcslen, (const wchar_t *text))
{
    return search(text, 0, 0, SIZE_MAX);
}

REPLACE(30020, size_t, wcsnlen, (const wchar_t *text, size_t limit))
{
    return search(text, 0, 0, limit);
}

REPLACE(30030, const wchar_t *, wcschr, (const wchar_t *text, wchar_t value))
{
    text += search(text, value, 0, SIZE_MAX);
    return *text == value ? text : NULL;
}

REPLACE(30040, const wchar_t *, wcsrchr, (const wchar_t *text, wchar_t value))
{
    for (size_t index = search(text, 0, 0, SIZE_MAX) + 1; index-- > 0;)
        if (text[index] == value)
            return text + index;
    return NULL;
}

REPLACE(30050, const wchar_t *, wmemchr, (const wchar_t *items, wchar_t value, size_t count))
{
    size_t index = search(items, value, value, count);
    return index < count ? items + index : NULL;
}

REPLACE(30060, int, wcscmp, (const wchar_t *left, const wchar_t *right))
{
    return compare(left, right, SIZE_MAX, true);
}

REPLACE(30070, int, wcsncmp, (const wchar_t *left, const wchar_t *right, size_t limit))
{
    return compare(left, right, limit, true);
}

REPLACE(30080, int, wmemcmp, (const wchar_t *left, const wchar_t *right, size_t count))
{
    return compare(left, right, count, false);
}

REPLACE(30090, wchar_t *, wcscpy, (wchar_t * to, const wchar_t *from))
{
    size_t count = search(from, 0, 0, SIZE_MAX) + 1;
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
    ask(REQUEST_WRITE, (uintptr_t)to, count * sizeof *to, 0);
    return to;
}
