// Trip counts as the source has them, and which tests are trip counts at all.
#include <stdio.h>
#include <string.h>

enum { N = 40 };
static int a[N + 1], b[N + 1], stop;
static volatile int zero;
static const struct { int n; } sized = {N}, *shape = &sized;

#define TWO_LOOPS(x) for (int p = 0; p < 5; p++) x[p] = p; for (int p = 1; p < 7; p++) x[p] += x[p - 1]
#define MIN(x, y) ((x) < (y) ? (x) : (y))

static int size(void)
{
    return N;
}

static void statements(int n, int none)
{
    for (int i = 0; i < n; i++) // expect: parallel iterations=40
        a[i] = i + 1;
    for (int i = 0; i < none; i++) // expect: unknown iterations=0 invocations=1
        a[i] = 0;
    for (int i = 0; i < n; i++) // expect: parallel iterations=40
        ;
    int w = 0, e = 0, left = n;
    while (w < n) { // expect: parallel iterations=40 form=other
        b[w++] = 1;
        if (w % 2)
            continue;
        b[w - 1] = 2;
    }
    while (e++ < 3) // expect: parallel iterations=3 form=other
        ;
    do { // expect: unknown iterations=1
        b[0]++;
    } while (++none < 0);
    do // expect: parallel iterations=40 form=other
        b[--left] += 3;
    while (left);
    for (left = n; left--;) // expect: parallel iterations=40 form=other
        b[left] += 3;
    for (int i = 0; __builtin_expect(i < n, 1); i++) // expect: parallel iterations=40 form=other
        b[i]++;
}

static void bounds(int n, const char *text)
{
    for (int i = 0; i < n && i < 30; i++) // expect: parallel iterations=30 form=other
        b[i]++;
    for (int i = 0; i < 3 || i < n / 2; i++) // expect: parallel iterations=20 form=other
        b[i]++;
    for (int i = 0; i < MIN(n, 25); i++) // expect: parallel iterations=25
        b[i]++;
    for (int i = 0; i < MIN(MIN(n, 25), MIN(n, 30) - MIN(n, 8)); i++) // expect: parallel iterations=22
        b[i]++;
    for (int i = 0; i < (a[i] == 9 ? MIN(n, 2) : MIN(n, 30)); i++) // expect: serial iterations=8 early-exit
        b[i]++;
    for (int i = 0; i < shape->n; i++) // expect: parallel iterations=40
        b[i]++;
    for (int i = 0; i < size(); i++) // expect: parallel iterations=40
        b[i]++;
    for (size_t i = 0; i < strlen(text); i++) // expect: parallel iterations=5
        b[i]++;
}

static struct range {
    int end;
} range_at(int i)
{
    return (struct range){a[i] == 6 ? 0 : N};
}

static void searches(int n)
{
    for (int i = 0; i < range_at(i).end; i++) // expect: serial iterations=5 early-exit
        b[i]++;
    for (int i = 0; a[i]; i++) // expect: serial iterations=40 early-exit
        b[i]++;
    for (int i = 0; i < n && a[i] != 8; i++) // expect: serial iterations=7 early-exit
        b[i]++;
    for (int i = 0; i < n && !stop; i++) // expect: serial iterations=9 early-exit
        if (a[i] == 9)
            stop = 1;
    int done = 0, k = 0, limit = n;
    while (!done) // expect: serial iterations=10 early-exit
        done = a[k++] == 10;
    for (int i = 0; i < limit; i++) // expect: serial iterations=11
        limit = a[i] == 11 ? 0 : n;
    for (int i = 0;; i++) { // expect: serial iterations=13 early-exit
        if (i == 12)
            break;
        b[i]++;
    }
    k = 0;
    while (1) // expect: serial iterations=14 early-exit
        if (++k == 14)
            break;
}

static void jumps(int n)
{
    int i = 0;
bottom: // expect: parallel iterations=40 form=other
    b[i] += 5;
    if (++i < n)
        goto bottom;
    i = 1;
top: // expect: serial iterations=39
    if (i >= n)
        goto middle;
    b[i] += b[i - 1] % 3;
    i++;
    goto top;
middle:
    for (int r = 0; r < n; r++) { // expect: serial iterations=40
        int turns = 0;
        if (r % 2)
            goto second;
    first:
        i++;
    second:
        b[r] += i;
        if (++turns < 3)
            goto first;
    }
}

static void computed(int n)
{
    static void *const targets[] = {&&stay, &&leave};
    for (int r = 0; r < 3; r++) { // expect: parallel iterations=3 form=other
        for (int i = 0; i < n; i++) { // expect: serial iterations=15 early-exit=goto
            goto *targets[i == 4];
        stay:;
        }
    leave:
        b[r]++;
    }
}

int main(void)
{
    statements(N, zero);
    bounds(N, "hello");
    searches(N);
    jumps(N);
    computed(N);
    TWO_LOOPS(a); // expect: parallel iterations=5 form=other; serial iterations=6
    unsigned h = 0;
    for (int i = 0; i < N; i++)
        h = h * 31 + a[i] + 3u * b[i];
    printf("%u\n", h);
    return 0;
}
