/* SPDX-License-Identifier: GPL-2.0-or-later */
/* malloc and its kin. `new` is left alone: it calls these, and still throws. */
#include "preload.h"

#include <errno.h>

#pragma weak __errno_location

static void *checked(void *block)
{
    if (!block)
        errno = ENOMEM;
    return block;
}

static void *allocate(size_t size, size_t alignment)
{
    return checked(ask(REQUEST_ALLOCATE, size, alignment, 0));
}

REPLACE(10010, void *, malloc, (size_t size))
{
    return allocate(size, 0);
}

REPLACE(10020, void *, calloc, (size_t count, size_t each))
{
    size_t size;
    return checked(__builtin_mul_overflow(count, each, &size)
                       ? NULL
                       : ask(REQUEST_ALLOCATE_ZEROED, size, 0, 0));
}

REPLACE(10030, void *, realloc, (void *block, size_t size))
{
    if (!block)
        return allocate(size, 0);
    return size ? checked(ask(REQUEST_REALLOCATE, (uintptr_t)block, size, 0))
                : ask(REQUEST_FREE, (uintptr_t)block, 0, 0);
}

REPLACE(10040, void, free, (void *block))
{
    if (block)
        ask(REQUEST_FREE, (uintptr_t)block, 0, 0);
}

REPLACE(10050, void *, memalign, (size_t alignment, size_t size))
{
    return allocate(size, alignment);
}

REPLACE(10050, void *, aligned_alloc, (size_t alignment, size_t size))
{
    return allocate(size, alignment);
}

REPLACE(10060, int, posix_memalign, (void **result, size_t alignment, size_t size))
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = ask(REQUEST_ALLOCATE, size, alignment, 0);
    if (!block)
        return ENOMEM;
    *result = block;
    ask(REQUEST_WRITE, (uintptr_t)result, sizeof *result, 0);
    return 0;
}

REPLACE(10070, void *, valloc, (size_t size))
{
    return allocate(size, PAGE_BYTES);
}

REPLACE(10080, void *, pvalloc, (size_t size))
{
    size_t rounded = size + -size % PAGE_BYTES;
    return allocate(rounded < size ? size : rounded, PAGE_BYTES);
}

REPLACE(10090, size_t, malloc_usable_size, (void *block))
{
    return block ? (size_t)ask(REQUEST_USABLE_SIZE, (uintptr_t)block, 0, 0) : 0;
}

int I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, pthread_attr_setstack)(void *attributes, void *stack,
                                                               size_t size);
int I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, pthread_attr_setstack)(void *attributes, void *stack,
                                                               size_t size)
{
    OrigFn original;
    int error;
    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_WWW(error, original, attributes, stack, size);
    if (!error)
        ask(REQUEST_STACK, (uintptr_t)stack, size, 0);
    return error;
}
