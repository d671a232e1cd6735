// Nests whose bounds and addresses come from memory or may wrap, and traps for the forecast.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 24 };

struct matrix {
    size_t rows, columns;
    double **at;
    double *flat;
};

static int limit = N, stride = 2;

static double *cell(struct matrix *m, size_t i, size_t j)
{
    return &m->flat[i * m->columns + j];
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void add_block(double to[5], const double from[5])
{
    for (int m = 0; m < 5; m++) // expect: parallel strided
        to[m] += from[m];
}

static void through_structs(struct matrix *m, int uses_roots)
{
    for (size_t i = 0; i < m->rows; i++) // expect: parallel strided
        for (size_t j = 0; j < m->columns; j++) // expect: parallel strided
            m->at[j][i] = *cell(m, i, j) = (double)(i + 2 * j);
    for (int i = limit - 1; i >= 0; i -= stride) // expect: parallel strided
        for (unsigned j = N; j-- > 0;)
            if (uses_roots)
                m->at[i][j] = sqrt(m->at[i][j]);
            else
                m->at[i][j] = larger(i, (int)j);
    for (int i = 0; i <= N * N - 5; i += 5) // expect: parallel strided
        add_block(m->flat + i, m->at[1]);
}

static void with_windows(const double *in, double *out, unsigned n)
{
    for (unsigned y = 1; y < n - 1; y++) // expect: parallel strided
        for (unsigned x = 1; x < n - 1; x++) {
            double sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += in[(y + dy) * n + x + dx];
            out[y * n + x] = sum;
        }
    // Rows in the middle pass the test in every trip.
    for (int y = 0; y < N; y++) // expect: parallel
        for (int x = 0; x < N; x++) // expect: parallel strided
            if (y > 0 && x >= 0)
                out[y * N + x] += in[(y - 1) * N + x];
    for (unsigned tile = 0; tile < n; tile += 20)
        for (unsigned x = tile; x < tile + 20 && x < n; x++) // expect: parallel form=other strided
            out[x] += in[x];
    double *next = out;
    for (unsigned y = 0; y < n; y++)
        for (unsigned x = 0; x < n; x++) // expect: parallel linear(next) strided
            *next++ += in[x];
}

// The loop's own stores shorten it, move its array, and replace a row pointer.
static void with_aliases(int *count, int *values, char **text, char **rows)
{
    for (int i = 0; i < *count; i++) // expect: renamable iterations=31
        values[i] = 3;
    for (int i = 0; i < N; i++) { // expect: serial
        (*text)[i] = 1;
        memcpy(rows + i, rows + N, sizeof *rows);
    }
}

// Only the rows that the first inner loop visits are evenly spaced.
static void with_uneven_rows(double **rows)
{
    for (int j = 0; j < N; j++) { // expect: parallel
        int i = 0;
        do
            rows[i][j] += 1;
        while (++i < 3);
        for (i = 0; i < 4; i++)
            rows[i][j] += rows[4][j];
    }
}

// Until the loop has stored them, the pointers lead nowhere.
static void with_late_pointers(struct matrix *m, struct matrix **place, struct matrix **alias, int n)
{
    for (int i = 0; i < n; i++) { // expect: not-parallel
        *place = m;
        (*alias)->flat[i] = (*alias)->at[0][0];
    }
}

// The first trip is the last, so the second entry is never followed.
static double with_one_entry(struct matrix **all, int *count, int *alias, int used)
{
    double sum = 0;
    for (int i = 0; i < N; i++) { // expect: serial
        sum += all[i]->flat[0];
        if (i + 1 == used)
            break;
    }
    for (int i = 0; i < *count; i++) { // expect: not-parallel
        sum += all[i]->flat[0];
        *alias = 0;
    }
    return sum;
}

__attribute__((noinline)) static void *own_frame(void)
{
    return __builtin_frame_address(0);
}

int main(void)
{
    static double *rows[N], block[N][N], flat[N * N], out[N * N];
    struct matrix m = {N, N, rows, flat};
    for (int i = 0; i < N; i++)
        rows[i] = block[i];
    through_structs(&m, 0);
    rows[3] = block[4];
    rows[4] = block[3];
    through_structs(&m, 1);
    with_uneven_rows(rows);
    with_windows(flat, out, N);

    static int values[2 * N] = {[30] = 2 * N};
    static char first[N], second[N], *texts[N + 1] = {[5] = first, [N] = second};
    with_aliases(values + 30, values, texts + 5, texts);

    struct matrix *wild = (struct matrix *)16;
    with_late_pointers(&m, NULL, NULL, 0);
    with_late_pointers(&m, &wild, &wild, N);
    int count = N;
    printf("%g\n", with_one_entry((struct matrix *[N]){&m, wild}, &count, &count, 1));
    if (own_frame() == __builtin_frame_address(0))
        abort();
    printf("%g %g %g %d\n", block[5][7], flat[77], out[99], second[9]);
    return 0;
}
