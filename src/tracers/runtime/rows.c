/* Checks a table of row pointers, so that a nest which goes through it can be one record. */
#include "runtime.h"

#include <string.h>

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
