/* compiler.h - hints to the compiler, and a few small helpers. */
#ifndef SD3_BASE_COMPILER_H
#define SD3_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
/* Hides where a value came from, so that the compiler keeps the code as it is written. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + min_u64(b, ~a);
}

static inline uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* A program that was compiled for a later version may have set options in their SD3_ROOM. */
#define USES_ROOM(options) has_nonzero((options).reserved, COUNT_OF((options).reserved))

static inline bool has_nonzero(const uint64_t *words, size_t count)
{
    while (count && !words[count - 1])
        count--;
    return count;
}

/* Fibonacci hashing: the top bits of the result are well mixed, even for keys in sequence. */
static inline uint64_t hash_u64(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

/* The order of two numbers, as qsort wants it. */
static inline int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* In a function for qsort: returns the order of two numbers unless they are equal. */
#define ORDER_BY(x, y)                 \
    do {                               \
        if ((x) != (y))                \
            return (x) < (y) ? -1 : 1; \
    } while (0)

#endif
