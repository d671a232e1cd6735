#include "support/faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>

static _Atomic enum fault chosen;
static atomic_long turns_left; /* Only the one that brings it to zero fails. */
static atomic_bool has_failed;

void fail_in_turn(enum fault fault, long turn)
{
    chosen = fault;
    has_failed = false;
    turns_left = turn;
}

bool stop_failing(void)
{
    turns_left = 0;
    return has_failed;
}

static bool fails_now(enum fault fault)
{
    if (fault != chosen || atomic_fetch_sub(&turns_left, 1) != 1)
        return false;
    errno = ENOMEM;
    has_failed = true;
    return true;
}

#define WRAP(fault, type, name, failure, parameters, arguments)      \
    type real_##name parameters __asm__("__real_" #name);            \
    type wrapped_##name parameters __asm__("__wrap_" #name);         \
    type wrapped_##name parameters                                   \
    {                                                                \
        return fails_now(fault) ? (failure) : real_##name arguments; \
    }

WRAP(FAULT_MEMORY, void *, malloc, NULL, (size_t size), (size))
WRAP(FAULT_MEMORY, void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(FAULT_MEMORY, void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(FAULT_MEMORY, void *, reallocarray, NULL, (void *old, size_t count, size_t size),
     (old, count, size))
WRAP(FAULT_MEMORY, void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(FAULT_MEMORY, char *, strdup, NULL, (const char *text), (text))
WRAP(FAULT_MEMORY, char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(FAULT_MEMORY, int, vasprintf, -1, (char **text, const char *pattern, va_list values),
     (text, pattern, values))
WRAP(FAULT_MEMORY, void *, open_memstream, NULL, (char **text, size_t *size), (text, size))
WRAP(FAULT_MEMORY, void *, ZSTD_createCCtx, NULL, (void), ())
WRAP(FAULT_MEMORY, void *, ZSTD_createDCtx, NULL, (void), ())
WRAP(FAULT_MEMORY, void *, mmap64, MAP_FAILED,
     (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(FAULT_THREAD, int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument))
