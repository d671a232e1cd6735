/* Each line that is marked "never" runs only if the program has an argument. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 100
#define CLAMP(i) \
    if (a[i] < 0) \
    b[i] = b[0]

static int a[N], b[N], grid[N][N], calls;
int rare;

__attribute__((noinline)) static void count(void)
{
    calls++;
}

static void count_inline(void)
{
    calls += 2;
}

__attribute__((noinline)) static void mend(int i)
{
    if (a[i] < 0)
        a[i] = a[0]; /* never: in_callee */
    b[i] = 1;
}

static void mend_indirectly(int i)
{
    b[i]++;
    if (a[i] < 0)
        calls = i; /* never: through_pointer */
}

static int square(int x)
{
    return x * x;
}

void branch(void)
{
    for (int i = 1; i < N; i++)
        if (a[i] < 0)
            b[i] = b[i - 1]; /* never: branch */
        else
            b[i] = 2;
    if (rare)
        calls = 0;
}

void macro(void)
{
    for (int i = 1; i < N; i++)
        CLAMP(i); /* never: macro */
}

void call(void)
{
    for (int i = 1; i < N; i++) {
        if (a[i] < 0)
            count(); /* never: call */
        if (a[i] < -1)
            count_inline(); /* never: call */
        if (a[i] < -2)
            puts("negative"); /* never: call */
    }
}

void in_callee(void)
{
    for (int i = 1; i < N; i++)
        mend(i);
}

void through_pointer(void (*step)(int))
{
    for (int i = 1; i < N; i++)
        step(i);
}

void inner_loop(void)
{
    for (int i = 1; i < N; i++) {
        b[i] = 0;
        if (a[i] < 0)
            for (int j = 0; j < N; j++)
                grid[0][j] = i; /* never: inner_loop */
    }
}

void invariant_in_nest(void)
{
    for (int i = 1; i < N; i++) {
        b[i] = 0;
        if (rare)
            grid[0][0] = i; /* never: invariant_in_nest */
        if (rare > 0)
            count_inline(); /* never: invariant_in_nest */
    }
}

void leaves(void)
{
    for (int i = 1; i < N; i++) {
        if (a[i] < 0)
            break; /* never: leaves */
        b[i] = 3;
    }
}

static void set(int *cell)
{
    *cell = 4;
}

int all_runs(int *to, const int *from, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        assert(from[i] > -100);
        if (from[i] < -100) {
            fprintf(stderr, "%d\n", from[i]);
            exit(1);
        }
        if (i > n)
            sum += square(i);
        memcpy(&to[i], &from[i], sizeof *to);
        int j = 0;
        while (j < N && grid[i][j] == 0) {
            if (j == 3)
                break;
            j++;
        }
    }
    return sum;
}

void all_runs_as_nest(int *to, int n)
{
    for (int i = 0; i < n; i++)
        if (n > 0)
            set(&to[i]);
}

int main(int argc, char **argv)
{
    (void)argv;
    rare = argc > 1;
    count();
    count_inline();
    void (*const steps[])(void) = {branch, call, in_callee, inner_loop, invariant_in_nest, leaves, macro};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        a[N - 1] = rare ? -3 : 0;
        steps[i]();
    }
    a[N - 1] = rare ? -3 : 0;
    through_pointer(mend_indirectly);
    all_runs_as_nest(b, N);
    return all_runs(b, a, N);
}
