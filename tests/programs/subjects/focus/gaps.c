/* Loops whose advice would be wrong if a focused run trusted what it knew before a gap. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    N = 40
};
static long out[N];

static void fill(long *pair, long value)
{
    pair[0] = value;
    pair[1] = 2 * value;
}

static void scratch(void)
{
    long pair[2];
    for (int i = 0; i < N; i++) { // chosen
        fill(pair, i);
        out[i] += pair[0] + pair[1];
    }
}

static long read_afterwards(void)
{
    long pair[2];
    for (int i = 0; i < N; i++) { // chosen
        fill(pair, i);
        out[i] += pair[1];
    }
    return pair[0];
}

static void written_before(long first)
{
    long pair[2];
    pair[0] = first;
    for (int i = 0; i < N; i++) { // chosen
        pair[1] = i;
        out[i] += pair[i % 2];
    }
}

static void copy(long *to, const long *from)
{
    for (int i = 0; i < N - 1; i++)
        to[i] = from[i] + 1;
}

static void calls_copy(void)
{
    long rows[2][N] = {{0}};
    copy(out + 1, out);
    for (int row = 0; row < 2; row++) // chosen
        copy(rows[row], out);
    out[0] += rows[1][3];
}

static void outer_is_serial(void)
{
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < N; i++) // chosen
            out[i] += step;
        fflush(stdout);
    }
}

static jmp_buf escape;

static void give_up(int i)
{
    if (i == 5)
        longjmp(escape, 1);
}

static void jumps_out(void)
{
    for (int i = 0; i < N; i++) // chosen
        give_up(i);
}

static void after_jump(void)
{
    for (int i = 0; i < N; i++)
        out[i]++;
}

static long descend(int depth)
{
    long sum = 1;
    for (int i = 0; i < depth; i++) // chosen
        sum += descend(depth - 1);
    return sum;
}

int main(void)
{
    scratch();
    scratch();
    long sum = read_afterwards();
    written_before(7);
    calls_copy();
    outer_is_serial();
    if (!setjmp(escape))
        jumps_out();
    after_jump();
    printf("%ld %ld\n", sum + descend(4), out[N - 2]);
    return 0;
}
