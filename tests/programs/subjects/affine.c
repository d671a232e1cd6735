// Innermost loops that travel as one strided loop each, and some that must not.
#include <stdio.h>
#include <stdlib.h>

enum { N = 40 };
static struct point {
    float x, y;
} points[N];

static void kernels(int n, double *a, double *b, double (*c)[n])
{
    for (int i = 0; i < n; i++) // expect: parallel
        for (int j = 0; j < n; j++) // expect: parallel strided
            a[i * n + j] = c[j][i] = i - j;
    for (int i = 1; i < n - 1; i++) // expect: parallel
        for (int j = 1; j < n - 1; j++) // expect: parallel strided
            b[i * n + j] = a[i * n + j - 1] + a[(i + 1) * n + j + 1];
    for (int i = 0; i < n; i++) // expect: parallel reduction(+:b[0:1])
        for (int j = i; j > 0; j--) // expect: parallel reduction(+:b[0:1]) strided
            b[0] += c[j][i] > 0 ? 1 : 2;
    for (struct point *p = points; p < points + n; p++) // expect: parallel strided
        p->y = p->x + 1;
    int k = 0;
    do // expect: serial strided
        a[k + 2] += a[k];
    while (++k < n);
    for (int i = 0; i < n; i++) // expect: parallel
        if (a[i] < 0)
            a[i] = 1;
    for (int i = 0; i < n; i++) // expect: parallel
        b[i * i] += 1;
    for (int i = 0; i < 300; i++) // expect: parallel reduction(+:b[0:256])
        b[(unsigned char)i] += 1;
}

int main(void)
{
    double *a = calloc(N * N, sizeof *a), *b = calloc(N * N, sizeof *b);
    static double c[N][N];
    kernels(N, a, b, c);
    printf("%g %g %g %g\n", a[N], b[0], b[N + 3], points[5].y);
    free(a);
    free(b);
    return 0;
}
