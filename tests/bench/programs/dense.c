/* Dense algebra on flat arrays: a matrix product, then power iteration by rows and by columns. */
#include "common.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void multiply(size_t n, const double *a, const double *b, double *c)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            double sum = 0;
            for (size_t k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

static void apply(size_t n, const double *a, const double *x, double *y)
{
    for (size_t i = 0; i < n; i++) {
        y[i] = 0;
        for (size_t j = 0; j < n; j++)
            y[i] += a[i * n + j] * x[j];
    }
}

static void apply_transposed(size_t n, const double *a, const double *x, double *y)
{
    for (size_t j = 0; j < n; j++) {
        y[j] = 0;
        for (size_t i = 0; i < n; i++)
            y[j] += a[i * n + j] * x[i];
    }
}

static double normalize(size_t n, double *x)
{
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        squares += x[i] * x[i];
    double length = sqrt(squares);
    for (size_t i = 0; i < n; i++)
        x[i] /= length;
    return length;
}

int main(int argc, char **argv)
{
    size_t n = (size_t)size_argument(argc, argv, 550);
    double *a = allocate(n * n, sizeof *a);
    double *b = allocate(n * n, sizeof *b);
    double *c = allocate(n * n, sizeof *c);
    double *x = allocate(n, sizeof *x);
    double *y = allocate(n, sizeof *y);
    for (size_t i = 0; i < n; i++) {
        x[i] = 1;
        for (size_t j = 0; j < n; j++) {
            a[i * n + j] = (double)((i * 7 + j * 3) % 11) / 8;
            b[i * n + j] = (double)((i + j * 5) % 13) / 16;
        }
    }

    multiply(n, a, b, c);
    double eigenvalue = 0;
    for (size_t step = 0; step <= n / 10; step++) {
        apply(n, c, x, y);
        apply_transposed(n, c, y, x);
        eigenvalue = normalize(n, x);
    }
    printf("largest singular value %.8g\n", sqrt(eigenvalue));
    free(a);
    free(b);
    free(c);
    free(x);
    free(y);
    return 0;
}
