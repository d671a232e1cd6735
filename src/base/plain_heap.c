/* plain_heap.c - the heap of code that works for no session. `free` may take its blocks. */
#include "base/heap.h"

#include <stdlib.h>

void *sd3i_calloc(size_t count, size_t item_size)
{
    return calloc(count, item_size);
}

void *sd3i_reallocarray(void *block, size_t count, size_t item_size)
{
    return reallocarray(block, count, item_size);
}

void sd3i_free(void *block)
{
    free(block);
}
