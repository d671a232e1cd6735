/* matrix_add N: adds two N by N matrices of doubles. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long n = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    double *a = n > 0 ? calloc(3 * (size_t)n * (size_t)n, sizeof *a) : NULL;
    if (!a)
        return 1;
    double *b = a + n * n, *c = b + n * n;

    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++) {
            a[i * n + j] = (double)i;
            b[i * n + j] = (double)j;
        }
    }
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            c[i * n + j] = a[i * n + j] + b[i * n + j];

    double sum = 0;
    for (long i = 0; i < n * n; i++)
        sum += c[i];
    printf("%.0f\n", sum);
    free(a);
    return 0;
}
