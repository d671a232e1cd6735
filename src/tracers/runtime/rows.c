/* Checks a table of row pointers, so that a nest which goes through it can be one record. */
#include "runtime.h"

#include <errno.h>
#include <string.h>

enum {
    SMALLEST_PAGE = 4096,
    FEWEST_ROWS_FOR_SYSTEM_CALL = 8
};

/* The kernel reads the word as a set of signals before it rejects the order. */
static bool is_readable(const void *word)
{
    int saved_errno = errno;
    bool was_read =
        syscall(SYS_rt_sigprocmask, -1, word, NULL, sizeof(uint64_t)) < 0 && errno == EINVAL;
    errno = saved_errno;
    return was_read;
}

uint64_t sd3rt_guess_row_spacing(const void *table, uint64_t step, uint64_t last)
{
    uint64_t first, second;
    if (!table || last == 0)
        return 0;
    const char *next = (const char *)table + (int64_t)step;
    uintptr_t here = (uintptr_t)table, there = (uintptr_t)next;
    bool is_on_same_page = ((here ^ there) | (here ^ (there + sizeof second - 1))) < SMALLEST_PAGE;
    if (!is_on_same_page && (last < FEWEST_ROWS_FOR_SYSTEM_CALL - 1 || !is_readable(next)))
        return 0;
    memcpy(&first, table, sizeof first);
    memcpy(&second, next, sizeof second);
    return second - first;
}

static bool are_even(const char *table, uint64_t row, const struct table_axis *axes, uint32_t rank)
{
    for (uint64_t k = 0; k <= axes->last; k++, row += axes->spacing) {
        const char *entry = table + (int64_t)(k * axes->step);
        if (rank > 1 ? !are_even(entry, row, axes + 1, rank - 1)
                     : memcmp(entry, &row, sizeof row) != 0)
            return false;
    }
    return true;
}

uint32_t sd3rt_are_rows_even(const void *table, const struct table_axis *axes, uint32_t rank)
{
    uint64_t first;
    if (!table)
        return true;
    memcpy(&first, table, sizeof first);
    return are_even(table, first, axes, rank);
}
