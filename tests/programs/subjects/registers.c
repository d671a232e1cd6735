/* Values that machine code carries in registers and stack slots, at every level of optimization. */
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noinline))

enum {
    N = 96
};

int a[N], b[N], c[4 * N];
double x[N], y[N];
float f[N];
long double wide[N];
volatile int length = N;

APART static int twice(int v)
{
    return 2 * v + 1;
}

APART int seventh(int p, int q, int r, int s, int t, int u, int v)
{
    return p + q + r + s + t + u + v;
}

APART static void fetch(int *to, int i)
{
    *to = a[i] & 3;
}

APART double through_calls(int n, double v, double (*next)(double))
{
    for (int i = 0; i < n; i++) // expect: not-parallel
        v = sin(v);
    for (int i = 0; i < n; i++) // expect: not-parallel
        v = next(v);
    for (int i = 0; i < n; i++) // expect: parallel
        y[i] = cos(x[i]);
    return v;
}

APART unsigned across_calls(int n)
{
    unsigned hash = 1, sum = 0, passed = 0;
    for (int i = 0; i < n; i++) // expect: not-parallel
        hash = hash * 3 + twice(a[i]);
    for (int i = 0; i < n; i++) // expect: parallel
        sum += twice(a[i]);
    for (int i = 0; i < n; i++) { // expect: not-parallel
        passed += a[i];
        b[i] = seventh(i, i, i, i, i, i, passed);
    }
    return hash + sum;
}

APART double floating(int n)
{
    double dot = 0, decay = 0, flipped = 0, top = -1;
    float sum = 0;
    long double fine = 1;
    for (int i = 0; i < n; i++) // expect: parallel
        dot += x[i] * y[i];
    for (int i = 0; i < n; i++) // expect: parallel
        sum += f[i];
    for (int i = 0; i < n; i++) // expect: parallel
        y[i] = (double)a[i] / 3;
    for (int i = 0; i < n; i++) // expect: parallel
        top = x[i] > top ? x[i] : top;
    for (int i = 0; i < n; i++) // expect: not-parallel
        decay = decay * y[i] + x[i];
    for (int i = 0; i < n; i++) // expect: not-parallel
        flipped = x[i] - flipped;
    for (int i = 0; i < n; i++) // expect: not-parallel
        fine = fine / 2 + wide[i];
    return dot + sum + decay + flipped + top + (double)fine;
}

APART int last_found(int n)
{
    int last = -1;
    for (int i = 0; i < n; i++) // expect: not-parallel
        if (a[i] % 5 == 0)
            last = a[i];
    return last;
}

APART int last_but_one(int n)
{
    int before = 0, now = 0;
    for (int i = 0; i < n; i++) { // expect: not-parallel
        before = now;
        b[i] = now = twice(a[i]);
    }
    return before;
}

APART int extremes(int n)
{
    int least = 1000, best = 0, where = 0, seen = 0, before = 0, sum = 0;
    for (int i = 0; i < n; i++) // expect: parallel
        if (a[i] < least)
            least = a[i];
    for (int i = 0; i < n; i++) // expect: not-parallel
        if (a[i] > best) {
            best = a[i];
            where = i;
        }
    for (int i = 0; i < n; i++) { // expect: not-parallel
        seen = a[i] > seen ? a[i] : seen;
        b[i] = seen;
    }
    for (int i = 0; i < n; i++) { // expect: not-parallel
        b[i] = before;
        before = a[i];
    }
    for (int i = 0; i < n; i++) // expect: not-parallel
        sum = a[i] == 7 ? 0 : sum + a[i];
    return least + where + sum;
}

APART int steps(int n, int stride)
{
    int k = 0, used = 0, i;
    for (i = 0; i < n; i++) { // expect: parallel
        c[k] = a[i];
        k += stride;
    }
    for (i = 0; i < n; i++) { // expect: not-parallel
        int step;
        fetch(&step, i);
        used += step + 1;
        c[used - 1] = i;
    }
    for (i = 0; i < n; i++) { // expect: not-parallel
        if (a[i] > 20 && i == n - 9)
            break;
        b[i] = twice(i);
    }
    return i;
}

int main(void)
{
    int n = length;
    for (int i = 0; i < n; i++) {
        a[i] = i == n - 9 ? 50 : (i * 37 + 11) % 61;
        wide[i] = f[i] = (float)(x[i] = i % 7);
    }
    printf("%.3f\n", through_calls(n, 1, cos));
    printf("%u\n", across_calls(n));
    printf("%.3g\n", floating(n));
    printf("%d\n", last_found(n));
    printf("%d\n", last_but_one(n));
    printf("%d\n", extremes(n));
    printf("%d\n", steps(n, n / 32));
    return 0;
}
