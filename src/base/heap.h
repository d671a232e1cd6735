/*
 * heap.h - where the containers of this folder get their memory.
 *
 * In libsd3 that is the session's account, in resources/account.c. All others link plain_heap.c.
 */
#ifndef SD3_BASE_HEAP_H
#define SD3_BASE_HEAP_H

#include <stddef.h>

/* Like their namesakes in libc. No size may be 0. */
__attribute__((malloc)) void *sd3i_calloc(size_t count, size_t item_size);
void *sd3i_reallocarray(void *block, size_t count, size_t item_size);
void sd3i_free(void *block);

#endif
