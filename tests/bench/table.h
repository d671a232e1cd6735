/* table.h - Markdown tables of figures beside their targets. A miss is printed in bold. */
#ifndef SD3_BENCH_TABLE_H
#define SD3_BENCH_TABLE_H

#include <stdbool.h>
#include <stddef.h>

/* A target of 0 is none. */
struct cell {
    const char *heading;
    double value; /* NAN if it was not measured. */
    double mean_target;
    double each_target;
    bool more_is_better;
    bool no_mean;
};

enum {
    MOST_COLUMNS = 12
};

/* Its cells end at the first without a heading. */
struct row {
    const char *name;
    struct cell cells[MOST_COLUMNS];
};

/* Starts a table. Headings and targets are the same in every row. */
void print_headings(const char *title, const struct row *row);

void print_row(const struct row *row);

/* The rows, and their geometric means. */
void print_group(const char *name, const struct row *rows, size_t count);

void print_targets_met(void);

#endif
