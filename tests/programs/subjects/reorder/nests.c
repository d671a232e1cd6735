/*
 * A comment after a loop says what the profile must have for it: `swap` or `no-swap:KIND`, and the
 * directives that the test pastes in or, after `no-`, must not be given. Arithmetic is unsigned, so
 * every order of a sum agrees.
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 24 };

static unsigned a[N][N], b[N][N], cube[8][8][8], row[N], total;
static int lengths[N];

static void show(const char *name, unsigned extra)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            extra = extra * 31 + a[i][j] + 3 * b[i][j] + row[j] + cube[i % 8][j % 8][i / 3];
            a[i][j] = (unsigned)(i * 37 + j * j);
            b[i][j] = (unsigned)(i * i + j * 11);
        }
    printf("%s %u\n", name, extra);
}

static void fill(unsigned *work, unsigned seed)
{
    for (int k = 0; k < 4; k++)
        work[k] = seed * seed + (unsigned)k;
}

static void independent(int n)
{
    int i, j;
    unsigned sum = 0, t;
    for (i = 0; i < n; i++) /* swap collapse */
        for (j = n - 1; j >= 0; j -= 2) { /* simd */
            t = a[j][i] * 3;
            b[j][i] = t;
            sum += t;
        }
    show("independent", sum);
}

static void scratch(void)
{
    unsigned work[4];
    for (int i = 0; i < N; i++) /* swap collapse */
        for (int j = 0; j < N; j++) {
            fill(work, a[i][j]);
            b[i][j] = work[0] * work[3];
            total += b[i][j];
        }
    show("scratch", total);
}

static void scratch_of_a_row(void)
{
    unsigned work[2];
    for (int i = 0; i < N; i++) /* no-swap:dependence */
        for (int j = 0; j < N; j++) {
            work[j % 2] = a[i][j];
            b[i][j] = j ? work[0] * 3 + work[1] : 0;
        }
    show("scratch_of_a_row", 0);
}

static void sums_of_rows(void)
{
    for (int i = 0; i < N; i++) /* swap */
        for (int j = 0; j < N; j++) {
            row[i] += a[i][j];
        }
    show("sums_of_rows", 0);
}

static void counters_in_memory(void)
{
    static int i, j;
    for (i = 0; i < N; i++) /* swap collapse */
        for (j = 0; j < N; j++) {
            b[i][j] = a[j][i];
        }
    show("counters_in_memory", 0);
}

static void last_values(void)
{
    int i, j;
    unsigned last = 0;
    for (i = 0; i < N; i++) /* swap */
        for (j = 0; j < N - 1; j++) { /* simd */
            last = a[i][j] + 1;
            b[i][j] = last;
        }
    show("last_values", last + (unsigned)(i * N + j));
}

static void last_match(void)
{
    unsigned last = 0;
    for (int i = 0; i < N; i++) /* no-swap:variable */
        for (int j = 0; j < N; j++)
            if (a[i][j] % 7 == 0)
                last = b[i][j];
    show("last_match", last);
}

static void cursor(void)
{
    unsigned *next = b[0];
    for (int i = 0; i < 4; i++) /* no-swap:variable */
        for (int j = 0; j < 5; j++) { /* simd */
            *next++ = a[j][i];
        }
    show("cursor", 0);
}

static void imperfect(void)
{
    for (int i = 0; i < N; i++) { /* no-swap:imperfect */
        unsigned sum = 0;
        for (int j = 0; j < N; j++) { /* simd */
            sum += a[i][j];
        }
        row[i] = sum;
    }
    show("imperfect", 0);
}

static void ragged(void)
{
    for (int i = 0; i < N; i++)
        lengths[i] = i * 7 % N;
    for (int i = 0; i < N; i++) /* no-swap:bounds */
        for (int j = 0; j < lengths[i]; j++)
            b[i][j] = a[i][j];
    show("ragged", 0);
}

static void skewed_triangle(void)
{
    for (int i = 1; i < N; i++) /* no-swap:dependence */
        for (int j = 0; j < N - i; j++)
            a[i][j] += a[i - 1][j + 1];
    show("skewed_triangle", 0);
}

static int next_start(void)
{
    static int calls;
    return calls++ % 3;
}

static void unsteady_starts(int k)
{
    int count = 0, j = 2;
    for (int i = count; i < N; i++) /* no-swap:bounds */
        for (int m = 0; m < N; m++)
            count += (int)(a[i][m]++ & 1);
    for (int i = j; i < N; i++) /* no-swap:bounds */
        for (j = 0; j < N; j++)
            a[i][j]++;
    for (int i = next_start(); i < N; i++) /* no-swap:bounds */
        for (int m = 0; m < N; m++)
            a[i][m]++;
    for (int i = k++; i < N; i++) /* no-swap:bounds */
        for (int m = 0; m < N; m++)
            a[i][m]++;
    k = 1;
    for (; k < N; k++) /* no-swap:bounds */
        for (int m = 0; m < N; m++)
            a[k][m]++;
    show("unsteady_starts", (unsigned)count);
}

static void set(int *target, int value)
{
    *target = value;
}

static void headings_changed_by_a_callee(void)
{
    int start = 0, end = N;
    for (int i = start; i < N; i++) /* no-swap:dependence */
        for (int j = 0; j < N; j++)
            if (a[i][j]++, i + j == 0)
                set(&start, 2);
    for (int i = 0; i < end; i++) /* no-swap:dependence */
        for (int j = 0; j < N; j++)
            if (a[i][j]++, i == 3 && j == 4)
                set(&end, 4);
    show("headings_changed_by_a_callee", 0);
}

static void start_changed_by_an_alias(const int *start, int *alias)
{
    for (int i = *start; i < N; i++) /* no-swap:dependence */
        for (int j = 0; j < N; j++)
            if (a[i][j]++, i == 5 && j == 0)
                *alias = 2;
    show("start_changed_by_an_alias", 0);
}

static void declared_between(void)
{
    for (int i = 0; i < N; i++) { /* no-collapse */
        int j;
        for (j = 0; j < N; j++)
            b[i][j] = a[j][i];
    }
    show("declared_between", 0);
}

static void hidden_state(void)
{
    for (int i = 0; i < N; i++) /* no-swap:hazard */
        for (int j = 0; j < N; j++)
            a[i][j] = (unsigned)rand();
    show("hidden_state", 0);
}

static void local_array(void)
{
    for (int j = 0; j < N; j++) { /* simd */
        unsigned choices[4] = {a[1][j], a[2][j] * 2, a[3][j] * 3, a[4][j] * 5};
        row[j] = choices[b[1][j] % 4];
    }
    show("local_array", 0);
}

static void far_apart(unsigned *p, int n)
{
    for (int i = 4; i < n; i++) { /* simd doacross */
        p[i] = p[i - 4] * 3 + p[i];
    }
    for (int i = n - 7; i >= 0; i -= 2) { /* simd doacross */
        p[i] = p[i + 6] * 5 + 1;
    }
    show("far_apart", 0);
}

static void sweep(void)
{
    int i, j;
    unsigned sum = 0, t;
    for (i = 1; i < N; i++) /* swap doacross */
        for (j = 1; j < N; j++) {
            t = a[i - 1][j] * 3 + a[i][j - 1] * 5 + a[i - 1][j - 1];
            a[i][j] = t;
            sum += t;
        }
    show("sweep", sum);
}

static void sweep_backwards(void)
{
    for (int i = N - 3; i >= 0; i--) /* swap doacross */
        for (int j = N - 4; j > 0; j -= 3) {
            a[i][j] = a[i + 1][j + 3] * 3 + a[i + 2][j];
        }
    show("sweep_backwards", 0);
}

static void sweep_ahead(void)
{
    for (int i = 1; i < N - 1; i++) /* no-swap:dependence doacross */
        for (int j = 1; j < N - 2; j++) {
            a[i][j] = a[i - 1][j + 2] * 3 + a[i][j - 1] * 7 + a[i + 1][j + 1];
        }
    show("sweep_ahead", 0);
}

static void sweep_ahead_in_two_loops(long n)
{
    for (long i = 1; i < n; i++) /* doacross */
        for (int j = 7; 1 <= /* down */ j; j -= 2)
            for (long k = 0; k != (long long)n - 1; k++) {
                cube[i][j][k] += cube[i - 1][j > 1 ? j - 2 : 0][k + 1] * 3 + a[j][k];
            }
    show("sweep_ahead_in_two_loops", 0);
}

static void sweep_unsigned(void)
{
    for (size_t i = 1; i < N; i++) /* swap no-doacross */
        for (int j = 1; j < N; j++) {
            a[i][j] = a[i - 1][j] * 3 + a[i][j - 1];
        }
    show("sweep_unsigned", 0);
}

static void sweep_by_pointer(void)
{
    for (unsigned *p = row + 4; p < row + N; p += 2) { /* simd doacross */
        p[0] = p[-4] * 3 + 1;
    }
    for (unsigned *p = row + N - 3; p > row; p--) { /* no-doacross */
        p[0] = p[2] * 3 + 1;
    }
    show("sweep_by_pointer", 0);
}

static void sweep_a_cube(void)
{
    for (int i = 1; i < 8; i++) /* swap doacross */
        for (int j = 1; j < 8; j++)
            for (int k = 1; k < 8; k++) {
                cube[i][j][k] = cube[i - 1][j][k - 1] * 3 + cube[i][j - 1][k] + a[j][k];
            }
    show("sweep_a_cube", 0);
}

int main(void)
{
    static unsigned line[N * N];
    show("start", 0);
    independent(N);
    scratch();
    scratch_of_a_row();
    sums_of_rows();
    counters_in_memory();
    last_values();
    last_match();
    cursor();
    imperfect();
    ragged();
    skewed_triangle();
    unsteady_starts(0);
    headings_changed_by_a_callee();
    start_changed_by_an_alias(lengths, lengths);
    declared_between();
    hidden_state();
    local_array();
    for (int i = 0; i < N * N; i++)
        line[i] = (unsigned)i;
    far_apart(line, N * N);
    show("line", line[1] + line[3] * 3 + line[N * N - 1] * 5 + line[N * N - 2]);
    sweep();
    sweep_backwards();
    sweep_ahead();
    sweep_ahead_in_two_loops(8);
    sweep_unsigned();
    sweep_by_pointer();
    sweep_a_cube();
}
