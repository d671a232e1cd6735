// An exit is early only when it is taken, and leaves the loops around it balanced.
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 30 };
static int a[N], b[N];
static jmp_buf escape;

static void throw_at(int i, int last)
{
    if (i == last)
        longjmp(escape, 1);
}

static void finish_at(int i)
{
    if (i == 6)
        exit(0);
}

static void nest(void)
{
    for (int i = 0; i < N; i++) // expect: serial early-exit=longjmp invocations=5 iterations=5
        for (int j = 0; j < N; j++) // expect: serial early-exit=longjmp iterations=20
            throw_at(j, 3);
}

static int never_taken(int n)
{
    for (int i = 0; i < n; i++) { // expect: parallel form=other
        if (a[i] < 0)
            break;
        b[i]++;
    }
    for (int i = 0; i < n; i++) { // expect: parallel form=other
        if (a[i] < 0)
            return 1;
        b[i]++;
    }
    for (int i = 0; i < n; i++) { // expect: parallel
        assert(a[i] >= 0);
        if (a[i] > N) {
            puts("too large");
            exit(1);
        }
        switch (a[i] % 3) {
        case 0:
            break;
        case 1:
            continue;
        default:
            b[i]++;
        }
    }
    return 0;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        a[i] = i;
    never_taken(N);
    for (int i = 0; i < N; i++) { // expect: parallel iterations=30
        for (int j = 0; j < N; j++) { // expect: serial early-exit invocations=30
            int scratch[j + 1];
            scratch[j] = j;
            if (scratch[j] == i)
                break;
        }
    }
    for (int i = 0; i < N; i++) // expect: serial early-exit iterations=3
        for (int j = 0; j < N; j++) // expect: serial early-exit iterations=62
            if (i == 2 && j == 1)
                goto out;
out:
    for (volatile int r = 0; r < 5; r++) // expect: serial iterations=5 invocations=1
        if (!setjmp(escape))
            nest();
    printf("%d %d\n", b[2], b[3]);
    for (int i = 0; i < N; i++) // expect: serial early-exit=exit iterations=1
        for (int j = 0; j < N; j++) // expect: serial early-exit=exit iterations=7
            finish_at(j);
    return 1;
}
