/*
 * Each `expect` comment gives the outcome of the next pragma, and then part of a reason or clause.
 * Everything is printed, so that the output can be compared with that of a real one-thread run.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 64
#define PARALLEL_FOR _Pragma("omp parallel for")

static double a[N + 8], b[N + 8], grid[8][8];
static int counts[8], global;
static double scratch[4];
#pragma omp threadprivate(scratch)

static void show(double value)
{
    for (int i = 0; i < N; i++)
        value += a[i] + b[i] + grid[i / 8][i % 8] + counts[i % 8];
    printf("%.17g\n", value);
}

static void dependences(void)
{
    int i, j;
    // expect confirmed
#pragma omp parallel for schedule(dynamic, 2)
    for (i = 0; i < N; i++)
        a[i] = b[i] = 0.1 * i;
    // expect refuted reads `a`
#pragma omp parallel for
    for (i = 1; i < N; i++)
        a[i] = a[i - 1] + 1;
    // expect refuted overwrites `a`
    PARALLEL_FOR
    for (i = 0; i < N; i++)
        a[i] = a[i + 1];
    // expect refuted private(j)
#pragma omp parallel for
    for (i = 0; i < 8; i++)
        for (j = 0; j < 8; j++)
            grid[i][j] = i;
    // expect confirmed
#if _OPENMP
#pragma omp parallel for \
    private(j)
#else
#pragma omp simd
#endif
    for (i = 0; i < 8; i++)
        for (j = 1; j < 8; j++)
            grid[i][j] += grid[i][j - 1];
    // expect refuted `grid`
#pragma omp parallel for collapse(2)
    for (i = 0; i < 8; i++)
        for (j = 1; j < 8; j++)
            grid[i][j] += grid[i][j - 1];
    // expect confirmed
#pragma omp parallel for collapse(2)
    for (i = 0; i < 8; i++) {
        for (j = 0; j < 8; j++)
            grid[i][j] += 1;
    }
    // expect undecided two iterations
#pragma omp parallel for
    for (i = 0; i < 1; i++)
        a[0] += 1;
    if (global)
    // expect undecided did not run
#pragma omp parallel for
        for (i = 0; i < N; i++)
            a[0] += 1;
    // expect refuted overwrites `kept`
#pragma omp parallel for
    for (i = 0; i < N; i++) {
        static int kept;
        b[i] = kept = i;
    }
    // expect undecided `rand`
#pragma omp parallel for
    for (i = 0; i < N; i++)
        b[i] = rand() % 4;
    show(0);
}

static void reductions(int *bins)
{
    double sum = 0.3, top = 0;
    // expect confirmed
#pragma omp parallel for reduction(+ : sum) reduction(max : top)
    for (int i = 0; i < N; i++) {
        sum += a[i];
        top = a[i] > top ? a[i] : top;
    }
    // expect refuted reduction(+:sum)
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        sum += a[i];
    // expect refuted updates it by +
#pragma omp parallel for reduction(* : sum)
    for (int i = 0; i < N; i++)
        sum += a[i];
    // expect refuted running value
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        sum += a[i];
        b[i] = sum;
    }
    // expect refuted reduction(+:sum)
#pragma omp parallel for firstprivate(sum) lastprivate(sum)
    for (int i = 0; i < N; i++)
        sum += a[i];
    // expect confirmed
#pragma omp parallel for reduction(+ : counts)
    for (int i = 0; i < N; i++)
        counts[i % 8]++;
    // expect confirmed
#pragma omp parallel for reduction(+ : bins[2 : 4])
    for (int i = 0; i < N; i++)
        bins[2 + i % 4] += i;
    // expect refuted updates it by ^
#pragma omp parallel for reduction(+ : bins[0 : 8])
    for (int i = 0; i < N; i++)
        bins[i % 8] ^= 0;
    show(sum + top);
}

static void copies(int n)
{
    double t = 5, first = 2, row[4] = {1, 2, 3, 4}, sized[n];
    int k = 0, i = -1;
    // expect confirmed
#pragma omp parallel for lastprivate(t, i) firstprivate(first, row) private(sized)
    for (i = 0; i < N; i++) {
        t = a[i] * first;
        row[0] = sized[n - 1] = t;
        b[i] = row[0] + row[3] + sized[n - 1];
    }
    show(t + i);
    // expect refuted lastprivate(t)
#pragma omp parallel for private(t)
    for (i = 0; i < N; i++)
        b[i] = t = a[i];
    show(t);
    // expect undecided last iteration
#pragma omp parallel for lastprivate(t)
    for (i = 0; i < N; i++)
        if (i == 3)
            t = i;
    // expect refuted depends on the schedule
#pragma omp parallel for firstprivate(first)
    for (i = 0; i < N; i++) {
        b[i] = first;
        first = a[i];
    }
    // expect confirmed
#pragma omp parallel for linear(k : 2)
    for (i = 0; i < N / 2; i++) {
        b[k] = i;
        k += 2;
    }
    show(k);
    k = 0;
    // expect confirmed
#pragma omp parallel for linear(k)
    for (i = 0; i < N; i++)
        b[k] = i;
    show(k);
    k = 0;
    // expect refuted linear(k)
#pragma omp parallel for
    for (i = 0; i < N; i++)
        b[k++] = i;
    show(k);
}

static void lanes(void)
{
    // expect confirmed
#pragma omp simd safelen(4)
    for (int i = 4; i < N; i++)
        a[i] = a[i - 4] + 1;
    // expect refuted `safelen` is larger
#pragma omp simd safelen(8)
    for (int i = 4; i < N; i++)
        a[i] = a[i - 4] + 1;
    // expect refuted 4 iterations earlier
#pragma omp parallel for simd safelen(4)
    for (int i = 4; i < N; i++)
        a[i] = a[i - 4] + 1;
    // expect undecided in step
#pragma omp simd
    for (int i = 0; i < N; i++)
        a[i] = a[i + 1];
    show(0);
}

static void bump(void)
{
    global++;
}

static void bump_safely(void)
{
#pragma omp critical
    global++;
}

static void guards(void)
{
    int total = 0, seen = 0;
    // expect confirmed
#pragma omp parallel for ordered
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        counts[i % 8] += i;
#pragma omp critical(totals)
        {
            total += i;
        }
        bump_safely();
#pragma omp ordered
        printf("%d ", seen++);
    }
    // expect refuted `total`
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp critical(one)
        total++;
#pragma omp critical(another)
        total--;
    }
    // expect refuted `total`
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp atomic
        total++;
#pragma omp atomic
        seen += total;
    }
    // expect undecided another access
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp critical
        total++;
        if (i == N - 1)
            seen = total;
    }
    // expect undecided may protect
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
#pragma omp critical
        bump();
    }
    show(total + seen + global);
}

static void fill(double *row, double value)
{
    for (int k = 0; k < 4; k++)
        row[k] = value;
}

static void orphaned(double *to)
{
    double t;
    // expect confirmed
#pragma omp for
    for (int i = 0; i < N; i++) {
        t = a[i];
        to[i] = t * t;
    }
}

static void regions(void)
{
    double total = 0, outer = 0, shared, parts[4] = {0};
#pragma omp parallel private(outer)
    {
        double mine = 0, row[4], *buffer = malloc(4 * sizeof *buffer);
        // expect confirmed
#pragma omp for
        for (int i = 0; i < N; i++) {
            outer = a[i];
            fill(row, outer);
            buffer[0] = row[1];
            scratch[0] = buffer[0];
            mine += scratch[0];
        }
#pragma omp atomic
        total += mine;
        // expect refuted private(shared)
#pragma omp for
        for (int i = 0; i < N; i++) {
            shared = a[i];
            b[i] = shared;
        }
        free(buffer);
        orphaned(b);
    }
#pragma omp parallel
    {
        int thread = omp_get_thread_num();
        // expect undecided thread's number
#pragma omp for
        for (int i = 0; i < N; i++)
            parts[thread] += i;
    }
    show(total + outer + parts[0]);
}

static long partial;
#pragma omp threadprivate(partial)

static void add_to_partial(int value)
{
    partial = partial + value;
}

static void partial_sums(void)
{
    long total = 0;
#pragma omp parallel copyin(partial)
    {
        // expect confirmed
#pragma omp for
        for (int i = 0; i < N; i++)
            add_to_partial(i);
#pragma omp critical
        total += partial;
    }
    show(total);
}

static void other_constructs(void)
{
    int x = 1, y = 0;
#pragma omp parallel firstprivate(x) if (++y)
#pragma omp single
    {
#pragma omp task
        x += 10;
#pragma omp taskwait
        y += x + omp_get_num_threads() + omp_get_max_threads() + omp_in_parallel();
    }
#pragma omp parallel sections reduction(+ : y)
    {
#pragma omp section
        y += 2;
#pragma omp section
        y *= 2;
    }
    show(x + y);
}

/* Left out of the comparison: a real run of most of these has no defined result. */
static void undefined(int *bins)
{
    double factor = 2, row[4] = {0};
    int k = 0;
    // expect refuted firstprivate(factor)
#pragma omp parallel for private(factor)
    for (int i = 0; i < N; i++)
        b[i] = factor;
    // expect refuted firstprivate(row)
#pragma omp parallel for private(row)
    for (int i = 0; i < N; i++) {
        row[0] = i;
        b[i] = row[0] + row[1];
    }
    // expect refuted outside the reduction's section
#pragma omp parallel for reduction(+ : bins[0 : 4])
    for (int i = 0; i < N; i++)
        bins[i % 5]++;
    // expect undecided cannot follow this use of `i`
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        b[i++] = 0;
    scratch[0] = 1;
    // expect undecided other threads may lack
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        b[i] = scratch[0];
    // expect confirmed
#pragma omp parallel for copyin(scratch)
    for (int i = 0; i < N; i++)
        b[i] = scratch[0];
    // expect refuted linear(k:2)
#pragma omp parallel for linear(k)
    for (int i = 0; i < N / 2; i++) {
        b[k] = i;
        k += 2;
    }
}

int main(int argc, char **argv)
{
    dependences();
    reductions(counts);
    copies(3);
    lanes();
    guards();
    regions();
    partial_sums();
    other_constructs();
    if (argc > 1)
        undefined(counts);
    return argv == NULL;
}
