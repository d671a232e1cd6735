/* Fits a linear model: modified Gram-Schmidt on the columns, then back substitution. */
#include "common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct matrix {
    int rows, columns;
    double *data;
};

#define AT(m, i, j) ((m)->data[(i) * (m)->columns + (j)])

static struct matrix *new_matrix(int rows, int columns)
{
    struct matrix *m = allocate(1, sizeof *m);
    m->rows = rows;
    m->columns = columns;
    m->data = allocate((size_t)rows * (size_t)columns, sizeof *m->data);
    return m;
}

static void free_matrix(struct matrix *m)
{
    free(m->data);
    free(m);
}

static double column_product(const struct matrix *m, int first, int second)
{
    double sum = 0;
    for (int i = 0; i < m->rows; i++)
        sum += AT(m, i, first) * AT(m, i, second);
    return sum;
}

/* Overwrites a with Q. The last column holds the observations, and ends as the residual. */
static void factor(struct matrix *a, struct matrix *r)
{
    for (int k = 0; k < r->rows; k++) {
        AT(r, k, k) = sqrt(column_product(a, k, k));
        for (int i = 0; i < a->rows; i++)
            AT(a, i, k) /= AT(r, k, k);
        for (int j = k + 1; j < a->columns; j++) {
            AT(r, k, j) = column_product(a, k, j);
            for (int i = 0; i < a->rows; i++)
                AT(a, i, j) -= AT(r, k, j) * AT(a, i, k);
        }
    }
}

static void back_substitute(const struct matrix *r, double *x)
{
    for (int i = r->rows - 1; i >= 0; i--) {
        x[i] = AT(r, i, r->columns - 1);
        for (int j = i + 1; j < r->rows; j++)
            x[i] -= AT(r, i, j) * x[j];
        x[i] /= AT(r, i, i);
    }
}

int main(int argc, char **argv)
{
    int unknowns = size_argument(argc, argv, 400);
    struct matrix *a = new_matrix(2 * unknowns, unknowns + 1);
    struct matrix *r = new_matrix(unknowns, unknowns + 1);
    double *x = allocate((size_t)unknowns, sizeof *x);
    uint64_t seed = 11;
    for (int i = 0; i < a->rows; i++) {
        for (int j = 0; j < unknowns; j++) {
            AT(a, i, j) = next_random(&seed) % 2001 / 1000.0 - 1;
            AT(a, i, unknowns) += AT(a, i, j) * (j % 5);
        }
        AT(a, i, unknowns) += next_random(&seed) % 100 / 100.0;
    }

    factor(a, r);
    back_substitute(r, x);
    double total = 0;
    for (int j = 0; j < unknowns; j++)
        total += x[j];
    printf("coefficients %.8g, residual %.6g\n", total, column_product(a, unknowns, unknowns));
    free_matrix(a);
    free_matrix(r);
    free(x);
    return 0;
}
