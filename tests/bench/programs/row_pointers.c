/* A small matrix library, with a pointer to each row and the bounds in a struct: LU of A A' + n I.
 */
#include "common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct matrix {
    size_t rows;
    size_t columns;
    double **at;
};

static struct matrix *matrix_new(size_t rows, size_t columns)
{
    struct matrix *m = allocate(1, sizeof *m);
    m->rows = rows;
    m->columns = columns;
    m->at = allocate(rows, sizeof *m->at);
    for (size_t i = 0; i < rows; i++)
        m->at[i] = allocate(columns, sizeof **m->at);
    return m;
}

static void matrix_free(struct matrix *m)
{
    for (size_t i = 0; i < m->rows; i++)
        free(m->at[i]);
    free(m->at);
    free(m);
}

static struct matrix *transpose(const struct matrix *m)
{
    struct matrix *result = matrix_new(m->columns, m->rows);
    for (size_t i = 0; i < m->rows; i++)
        for (size_t j = 0; j < m->columns; j++)
            result->at[j][i] = m->at[i][j];
    return result;
}

static struct matrix *multiply(const struct matrix *a, const struct matrix *b)
{
    struct matrix *result = matrix_new(a->rows, b->columns);
    for (size_t i = 0; i < a->rows; i++)
        for (size_t k = 0; k < a->columns; k++)
            for (size_t j = 0; j < b->columns; j++)
                result->at[i][j] += a->at[i][k] * b->at[k][j];
    return result;
}

/* The matrix is positive definite, so it needs no pivoting. */
static void factor(struct matrix *m)
{
    for (size_t k = 0; k < m->rows; k++) {
        for (size_t i = k + 1; i < m->rows; i++) {
            m->at[i][k] /= m->at[k][k];
            for (size_t j = k + 1; j < m->columns; j++)
                m->at[i][j] -= m->at[i][k] * m->at[k][j];
        }
    }
}

int main(int argc, char **argv)
{
    size_t n = (size_t)size_argument(argc, argv, 700);
    struct matrix *a = matrix_new(n, n);
    for (size_t i = 0; i < a->rows; i++)
        for (size_t j = 0; j < a->columns; j++)
            a->at[i][j] = (double)((i * i + 3 * j) % 19) / 19;

    struct matrix *transposed = transpose(a);
    struct matrix *product = multiply(a, transposed);
    for (size_t i = 0; i < product->rows; i++)
        product->at[i][i] += (double)n;
    factor(product);

    double logarithm = 0;
    for (size_t i = 0; i < product->rows; i++)
        logarithm += log(product->at[i][i]);
    printf("log determinant %.10g\n", logarithm);
    matrix_free(a);
    matrix_free(transposed);
    matrix_free(product);
    return 0;
}
