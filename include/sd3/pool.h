/*
 * pool.h - gives the blocks of a program's own allocator lifetimes, as malloc's blocks have.
 *
 * Without these, reusing a block shows as a dependence between its old and new users. Using them is
 * a promise that iterations which ran at the same time would get different blocks. There is nothing
 * to link, and they do nothing unless the code is built with sd3-cc or sd3-c++.
 */
#ifndef SD3_POOL_H
#define SD3_POOL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak)) void sd3rt_pool_alloc(void *block, size_t size);
__attribute__((weak)) void sd3rt_pool_free(void *block, size_t size);

#ifdef __cplusplus
}
#endif

/** Use it once the pool has read its own links from the block. Arguments may go unevaluated. */
#define SD3_POOL_ALLOC(block, size) (sd3rt_pool_alloc ? sd3rt_pool_alloc(block, size) : (void)0)

/** Use it before the pool writes its own links. The range may hold many blocks. */
#define SD3_POOL_FREE(block, size) (sd3rt_pool_free ? sd3rt_pool_free(block, size) : (void)0)

#endif
