/* bit_rows.h - sets of small numbers, as rows of 64-bit words. */
#ifndef SD3_BASE_BIT_ROWS_H
#define SD3_BASE_BIT_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Builds a function a second time for wide vectors, to be chosen as the program loads. That is
 * before ThreadSanitizer is ready.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define VECTOR_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define VECTOR_CLONES
#endif

/* So that it takes on the instructions of a clone. */
#define ROW_FUNCTION static inline __attribute__((always_inline))

ROW_FUNCTION size_t row_words(uint32_t bits)
{
    return ((size_t)bits + 63) / 64;
}

ROW_FUNCTION bool row_has(const uint64_t *row, size_t bit)
{
    return row[bit / 64] >> bit % 64 & 1;
}

ROW_FUNCTION void row_add(uint64_t *row, size_t bit)
{
    row[bit / 64] |= UINT64_C(1) << bit % 64;
}

ROW_FUNCTION void row_remove(uint64_t *row, size_t bit)
{
    row[bit / 64] &= ~(UINT64_C(1) << bit % 64);
}

/* The least number in a word that is not zero. */
ROW_FUNCTION uint32_t row_first(size_t word_index, uint64_t word)
{
    return (uint32_t)(word_index * 64) + (uint32_t)__builtin_ctzll(word);
}

/* What one word of a row holds of the numbers from `first` up to `end`. */
ROW_FUNCTION uint64_t row_range(size_t word_index, size_t first, size_t end)
{
    size_t low = word_index * 64;
    if (end <= low || first >= low + 64)
        return 0;
    return (first > low ? UINT64_MAX << (first - low) : UINT64_MAX) &
           (end < low + 64 ? ~(UINT64_MAX << (end - low)) : UINT64_MAX);
}

ROW_FUNCTION void row_unite(uint64_t *restrict into, const uint64_t *restrict from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        into[i] |= from[i];
}

ROW_FUNCTION uint32_t row_count(const uint64_t *row, size_t words)
{
    uint32_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += (uint32_t)__builtin_popcountll(row[i]);
    return count;
}

#endif
