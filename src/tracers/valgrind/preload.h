/* SPDX-License-Identifier: GPL-2.0-or-later */
/* preload.h - for the code that runs inside the program, in place of the C library's. */
#ifndef SD3_VALGRIND_PRELOAD_H
#define SD3_VALGRIND_PRELOAD_H

#include "requests.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <valgrind.h>

enum {
    PAGE_BYTES = 4096
};

/*
 * Valgrind finds a replacement by its symbol. Two functions that may share their code in the C
 * library must have the same five-digit `class`, and do the same.
 */
#define REPLACE(class, type, name, parameters)         \
    type _vgr##class##ZU_libcZdsoZa_##name parameters; \
    type _vgr##class##ZU_libcZdsoZa_##name parameters

static inline void *ask(enum request request, uintptr_t first, uintptr_t second, uintptr_t third)
{
    void *answer;
    /* The preamble rotates rdi all the way round. */
    __asm__ volatile(__SPECIAL_INSTRUCTION_PREAMBLE "xchgq %%rbx, %%rbx"
                     : "=a"(answer)
                     : "a"((uintptr_t)request), "D"(first), "S"(second), "d"(third)
                     : "cc", "memory");
    return answer;
}

static inline void tell_read(const void *address, size_t size)
{
    ask(REQUEST_READ, (uintptr_t)address, size, 0);
}

/* A search that stopped at `index` has read that item too, unless it had reached its limit. */
static inline size_t through(size_t index, size_t limit)
{
    return index < limit ? index + 1 : limit;
}

#endif
