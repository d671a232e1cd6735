#include "table.h"

#include "settings.h"

#include <math.h>
#include <stdio.h>

static unsigned targets_met, targets_missed;

static size_t width_of(const struct row *row)
{
    size_t width = 0;
    while (width < MOST_COLUMNS && row->cells[width].heading)
        width++;
    return width;
}

void print_headings(const char *title, const struct row *row)
{
    printf("\n## %s\n\n| |", title);
    for (size_t i = 0; i < width_of(row); i++)
        printf(" %s |", row->cells[i].heading);
    printf("\n|---|");
    for (size_t i = 0; i < width_of(row); i++)
        printf("--:|");
    putchar('\n');
}

/* Three digits, or all of those before the point. */
static void print_number(double value)
{
    printf(fabs(value) < 100 ? "%.3g" : "%.0f", value);
}

/* A target that is met is named only if `names_target`. */
static void print_cell(const struct cell *cell, double value, double target, bool names_target)
{
    if (!isfinite(value)) {
        printf(" |");
        return;
    }
    bool judged = target != 0 && !settings.smoke;
    bool missed = judged && (cell->more_is_better ? value < target : value > target);
    targets_met += judged && !missed;
    targets_missed += missed;
    printf(missed ? " **" : " ");
    print_number(value);
    if (missed)
        printf("**");
    if (missed || (judged && names_target))
        printf(" (%s %g)", cell->more_is_better ? "≥" : "≤", target);
    printf(" |");
}

static void print_cells(const struct row *row, bool names_targets)
{
    printf("| %s |", row->name);
    for (const struct cell *cell = row->cells; cell < row->cells + width_of(row); cell++)
        print_cell(cell, cell->value, cell->each_target, names_targets);
    putchar('\n');
}

void print_row(const struct row *row)
{
    print_cells(row, true);
}

static double geometric_mean(const struct row *rows, size_t count, size_t column)
{
    double logarithms = 0;
    for (size_t i = 0; i < count; i++)
        logarithms += log(rows[i].cells[column].value);
    return exp(logarithms / (double)count);
}

void print_group(const char *name, const struct row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        print_cells(&rows[i], false);
    printf("| *Mean: %s* |", name);
    for (size_t column = 0; column < width_of(rows); column++) {
        const struct cell *cell = &rows->cells[column];
        print_cell(cell, cell->no_mean ? NAN : geometric_mean(rows, count, column),
                   cell->mean_target, true);
    }
    putchar('\n');
}

void print_targets_met(void)
{
    printf("\n%u targets met, %u missed\n", targets_met, targets_missed);
}
