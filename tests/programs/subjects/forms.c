// Independent loops that OpenMP takes as written, and ones that it does not.
#include <stdio.h>

enum { N = 48 };
static int a[N + 1], start[2] = {1, 0};
static _Thread_local int own;

#define EACH(i) for (int i = 0; i < N; i++)

int main(int argc, char **argv)
{
    int i, j = 0, step = argc + 1;
    (void)argv;
    for (i = N; i >= 0; i -= 2) // expect: parallel
        a[i]++;
    for (i = 0; N > i; i = i + step) // expect: parallel
        a[i]++;
    for (int *p = a; p != a + N; ++p) // expect: parallel
        ++*p;
    for (unsigned long k = start[0]; /* ; */ k <= N; // expect: parallel
         k++)
        a[k]++;
    for (i = argc ? 2 : 3; i < N; i++) // expect: parallel
        a[i]++;
    i = 0;
    for (; i < N; i++) // expect: parallel form=other
        a[i]++;
    for (i = 0, j = N; i < j; i++, j--) // expect: parallel linear(j:-1) form=other
        a[i] += a[j];
    for (int k = 0, twice; k < N; k++) // expect: parallel private(twice) form=other
        a[k] += twice = 2 * k;
    for (i = 0; i + 1 < N; i++) // expect: parallel form=other
        a[i]++;
    for (i = 0; (long)i < N; i++) // expect: parallel form=other
        a[i]++;
    for (i = 0; i != N; i += 2) // expect: parallel form=other
        a[i]++;
    for (i = 0; i < N;) // expect: parallel form=other
        a[i++]++;
    for (i = 0; i < N; i++) // expect: parallel form=other
        a[i++]++;
    j = 0;
    for (i = j++; i < N; i++) // expect: parallel form=other
        a[i]++;
    for (i = j; i < N; i++) // expect: parallel private(j) form=other
        a[i] += j = i;
    for (i = start[1]; i < 2; i++) // expect: parallel form=other
        start[i] = 5;
    for (unsigned u = N; u < N + 1; u--) // expect: parallel form=other
        a[u]++;
    own = 3;
    for (i = 0; i < N; i++) // expect: unknown thread-local=own
        a[i] += own;
    EACH(k) // expect: parallel form=other
        a[k]++;
    if (argc) for (i = 0; i < N; i++) // expect: parallel form=other
        a[i]++;
    unsigned h = 0;
    for (i = 0; i <= N; i++)
        h = h * 31 + a[i];
    printf("%u\n", h);
    return 0;
}
