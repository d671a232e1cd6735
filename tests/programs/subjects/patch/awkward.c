/* Parallel loops in awkward places. Those marked `threaded` get a pragma, and no others. */
#include <stdio.h>

#define N 20000
#define EACH(i) for (int i = 0; i < N; i++)
#define ONCE(statement) statement
#define HINT _Pragma("GCC unroll 2")

static long a[N], b[4][N];

static void scale(long *row)
{
    for (int i = 0; i < N; i++)
        row[i] = 3 * row[i] + i;
}

int main(int argc, char **argv)
{
    long sum = 0;
    if (argc) for (int i = 0; i < N; i++) a[i] = i;
    if (!argc)
        puts("for (;;) {");
    else for (int i = 0; i < N; i++) a[i] += 2;
again: for (int i = 0; i < N; i++) a[i] ^= 5;
    if (argc-- > 0)
        goto again;
    for (int t = 0; t < 2; t++) for (int i = 0; i < N; i++) a[i] = a[i] * 3 + t;
    for (int k = 0; k < 4; k++) /* threaded */
        scale(b[k]);
    EACH(i) a[i] += 7;
    ONCE(
        for (int i = 0; i < N; i++) a[i] += 9;
    )
    HINT
    for (int i = 0; i < N; i++) a[i] += 11;
#pragma GCC unroll 2
    for (int i = 0; i < N; i++) a[i] += 13;
    sum = 1; \
    for (int i = 0; i < N; i++) a[i] += 15;
#pragma omp parallel for
    for (int k = 0; k < 4; k++)
        for (int i = 0; i < N; i++) b[k][i] += k;
    for (int k = 0; k < 4; k++) {
#pragma omp parallel for
        for (int i = 0; i < N; i++) b[k][i] += 1;
    }
#pragma omp parallel
    {
#pragma omp single
        for (int i = 0; i < N; i++) a[i] += 17;
    }
    for (int k = 0; k < 4; k++) {
        if (argc > 5)
            break;
        for (int i = 0; i < N; i++) /* threaded */
            b[k][i] += a[i];
    }
    for (int i = 0; i < N; i++) /* threaded */
        sum += a[i] + b[i % 4][i];
    printf("%ld\n", sum);
    return 0;
}
