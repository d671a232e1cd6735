// A program that reads errno after a loop, or in a later iteration.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 16 };
static double x[N];

int main(void)
{
    errno = 0;
    for (int i = 0; i < N; i++) // expect: parallel
        x[i] = log(i + 1);
    for (int i = 0; i < N; i++) // expect: serial hidden-state=errno
        x[i] += log(i == N - 1 ? 0 : 1);
    int failed = errno;
    for (int i = 0; i < N; i++) { // expect: serial hidden-state=errno
        strtol("1", NULL, 10);
        x[i] = errno;
    }
    for (int i = 0; i < N; i++) // expect: serial hidden-state=errno
        if (i == N - 1)
            errno = EDOM;
    return printf("%d %d %g\n", failed, errno, x[1]) < 0;
}
