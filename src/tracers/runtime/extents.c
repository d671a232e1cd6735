/* Measures what library calls touch. None reads a byte that the call itself would not. */
#include "runtime.h"

#include <dlfcn.h>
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
