/* The argument names an example. Those from `counted` on only look as if their calls could overlap. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1024 };
static int a[N], b[N], c[N], d[N];
static double re[N], im[N], out_re[N], out_im[N];
static long steps, total;

static int partition(int *v, int low, int high)
{
    int pivot = v[high], split = low;
    for (int i = low; i <= high; i++)
        if (v[i] < pivot || i == high) {
            int kept = v[i];
            v[i] = v[split];
            v[split++] = kept;
        }
    return split - 1;
}

static void quicksort(int *v, int low, int high)
{
    if (low >= high)
        return;
    int middle = partition(v, low, high);
    quicksort(v, low, middle - 1);
    quicksort(v, middle + 1, high);
}

static void mergesort(int *v, int *spare, int n)
{
    if (n < 2)
        return;
    int half = n / 2;
    mergesort(v, spare, half);
    mergesort(v + half, spare + half, n - half);
    for (int i = 0, left = 0, right = half; i < n; i++)
        spare[i] = right == n || (left < half && v[left] < v[right]) ? v[left++] : v[right++];
    memcpy(v, spare, n * sizeof *v);
}

static void fft(const double *x, const double *y, double *u, double *v, int n, int stride)
{
    if (n == 1) {
        *u = *x;
        *v = *y;
        return;
    }
    int half = n / 2;
    fft(x, y, u, v, half, 2 * stride);
    fft(x + stride, y + stride, u + half, v + half, half, 2 * stride);
    for (int k = 0; k < half; k++) {
        double cosine = cos(-2 * M_PI * k / n), sine = sin(-2 * M_PI * k / n);
        double p = cosine * u[k + half] - sine * v[k + half];
        double q = cosine * v[k + half] + sine * u[k + half];
        u[k + half] = u[k] - p;
        v[k + half] = v[k] - q;
        u[k] += p;
        v[k] += q;
    }
}

static long fib(int n)
{
    long x, y;
    if (n < 2)
        return n;
    x = fib(n - 1);
    y = fib(n - 2);
    return x + y;
}

static void walk(int node)
{
    if (node >= N)
        return;
    a[node] += a[node / 2] % 7;
    walk(2 * node);
    walk(2 * node + 1);
}

static void fill(int *v, int seed)
{
    for (int i = 0; i < N; i++)
        v[i] = (i + seed) * 7919 % 1009;
}

static long sum(const int *v)
{
    long result = 0;
    for (int i = 0; i < N; i++)
        result += v[i];
    return result;
}

/* A task would fill a copy of the local array, were it not shared. */
static void chain(void)
{
    int local[N];
    fill(local, 1);
    fill(b, 2);
    fill(c, 3);
    fill(d, 4);
    for (int i = 0; i < N; i++)
        a[i] = local[i] + b[i] + c[i] + d[i];
}

static void counted(int *v, int n)
{
    steps++;
    if (n < 2)
        return;
    counted(v, n / 2);
    counted(v + n / 2, n - n / 2);
}

static void overlapping(int *v, int low, int high)
{
    if (high - low < 2) {
        v[low] += v[high] % 5;
        return;
    }
    overlapping(v, low, (low + high) / 2);
    overlapping(v, (low + high) / 2, high);
}

static void printing(int node)
{
    if (node >= N)
        return;
    printf("%d\n", node);
    printing(2 * node);
    printing(2 * node + 1);
}

static void drawing(int node)
{
    if (node >= N)
        return;
    a[node] = rand();
    drawing(2 * node);
    drawing(2 * node + 1);
}

static void sum_into(const int *v, int *result)
{
    *result = (int)sum(v);
}

static void freeing(int *block)
{
    sum_into(block, &c[0]);
    free(block);
    fill(b, 2);
}

static void between(void)
{
    fill(b, 1);
    total = b[5];
    fill(c, 2);
}

static void passing(void)
{
    int first = (int)sum(a);
    fill(b, first);
}

static void storing(void)
{
    b[0] = (int)sum(a);
    total = sum(b);
}

static void nothing(void)
{
    steps++;
}

static void after_a_loop(int times)
{
    int first = (int)sum(a);
    do
        nothing();
    while (--times);
    fill(b, first);
}

static void run(const char *name)
{
    if (!strcmp(name, "quicksort"))
        quicksort(a, 0, N - 1);
    else if (!strcmp(name, "mergesort"))
        mergesort(a, b, N);
    else if (!strcmp(name, "fft"))
        fft(re, im, out_re, out_im, N, 1);
    else if (!strcmp(name, "fib"))
        total = fib(17);
    else if (!strcmp(name, "walk"))
        walk(1);
    else if (!strcmp(name, "chain"))
        chain();
    else if (!strcmp(name, "counted"))
        counted(a, N);
    else if (!strcmp(name, "overlapping"))
        overlapping(a, 0, N - 1);
    else if (!strcmp(name, "printing"))
        printing(1);
    else if (!strcmp(name, "drawing"))
        drawing(1);
    else if (!strcmp(name, "freeing"))
        freeing(calloc(N, sizeof(int)));
    else if (!strcmp(name, "between"))
        between();
    else if (!strcmp(name, "passing"))
        passing();
    else if (!strcmp(name, "storing"))
        storing();
    else
        after_a_loop(N / 512);
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        re[i] = a[i] = i * 7919 % 1009;
    run(argv[argc - 1]); /* team */
    for (int i = 0; i < N; i++)
        printf("%d %d %.6f %.6f\n", a[i], b[i], out_re[i], out_im[i]);
    printf("%ld %ld\n", steps, total);
    return 0;
}
