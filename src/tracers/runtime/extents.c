/* Measures what library calls touch. None reads past the end of a string. */
#include "runtime.h"

#include <ctype.h>
#include <dlfcn.h>
#include <langinfo.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Weak, so that a static program with its own allocator does not pull in libc's as well. */
#pragma weak malloc_usable_size

static bool knows_block_sizes;

/* libc's malloc_usable_size would misread the blocks of a replacement malloc that lacks one. */
void sd3i_inspect_allocator(void)
{
    Dl_info allocator = {0};
    Dl_info measurer = {0};
    dladdr(__extension__(void *) free, &allocator);
    dladdr(__extension__(void *) malloc_usable_size, &measurer);
    knows_block_sizes = malloc_usable_size && allocator.dli_fbase == measurer.dli_fbase;
}

uint64_t sd3rt_block_size(void *block)
{
    if (!block || !is_tracing())
        return 0;
    if (knows_block_sizes)
        return malloc_usable_size(block);
    report_gap(GAP_ALLOCATOR);
    return 0;
}

uint64_t sd3rt_string_size(const char *text, uint64_t most)
{
    if (!text || !is_tracing())
        return 0;
    size_t length = most > PTRDIFF_MAX ? strlen(text) : strnlen(text, most);
    return length + (length < most);
}

uint64_t sd3rt_compared_size(const char *text, const char *other, uint64_t most)
{
    if (!is_tracing())
        return 0;
    uint64_t same = 0;
    while (same < most && text[same] && text[same] == other[same])
        same++;
    return same + (same < most);
}

uint64_t sd3rt_searched_size(const char *start, const char *found, uint64_t most)
{
    if (found)
        return (uint64_t)(found - start) + 1;
    return most == UINT64_MAX ? sd3rt_string_size(start, most) : most;
}

uint64_t sd3rt_matched_size(const char *start, const char *found, const char *part)
{
    return found && is_tracing() ? (uint64_t)(found - start) + strlen(part)
                                 : sd3rt_string_size(start, UINT64_MAX);
}

static bool may_continue_number(const char *start, const char *next)
{
    if (*next == '+' || *next == '-')
        return next == start || strchr("eEpP", next[-1]);
    /* The last three are for "nan(...)". */
    return *next && (isalnum((unsigned char)*next) || strchr(nl_langinfo(RADIXCHAR), *next) ||
                     strchr("(_)", *next));
}

uint64_t sd3rt_number_size(const char *text)
{
    if (!is_tracing())
        return 0;
    const char *start = text;
    while (isspace((unsigned char)*start))
        start++;
    const char *end = start;
    while (may_continue_number(start, end))
        end++;
    return (uint64_t)(end - text) + 1;
}

uint64_t sd3rt_token_size(const char *start, const char *token)
{
    return token ? (uint64_t)(token - start) + sd3rt_string_size(token, UINT64_MAX)
                 : sd3rt_string_size(start, UINT64_MAX);
}

uint64_t sd3rt_cut_size(const char *token, const char *rest)
{
    return token && rest && rest > token && rest[-1] == '\0';
}
