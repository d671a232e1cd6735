/* Each marked line gives what the tracer must say of its loop or call; see details_test.c. */
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

struct shape {
    int rows, columns;
};

static int grid[16][16], line[64], row[8] = {0, 1, 3, 4, 6, 7, 9, 9}, width = 4, shared;

static void counters(int n, int step)
{
    for (int i = -3; i < n; i += 2) /* index -3 2 */
        line[i + 3]++;
    for (int i = n; i > 0; i -= step) /* index 4 -3 */
        line[i]++;
    for (unsigned char c = 200; c < 204; c++) /* index 200 1 */
        line[c - 200]++;
    for (signed char c = -100; c < -98; c++) /* index -100 1 */
        line[c + 100]++;
    for (unsigned u = 4000000000U; u > 3999999998U; u--) /* index 4000000000 -1 */
        line[u % 7]++;
    for (shared = 2; shared < n; shared++) /* index 2 1 */
        line[shared]++;
    for (size_t k = 5; k-- > 0;) /* index 4 -1 */
        line[k]++;
    for (int *p = line; p < line + 8; p += 2) /* index * 2 */
        ++*p;
    int k = 7;
    do /* index 7 1 */
        line[k]++;
    while (++k < 9);
    for (int length = 1; length < n; length *= 2) /* no index; read unconditional 0 0 */
        line[length]++;
}

static void perfect(int n, const struct shape *shape)
{
    for (int i = 0; i < n; i++) {        /* read unconditional 0 0 */
        for (int j = 0; j < width; j++) { /* read whole unconditional 1 1 */
            int k;
            for (k = 0; k < shape->columns; k++) /* read whole unconditional 2 2 */
                grid[i][j] += grid[k][j];
        };
    }
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j <= 2 * i + 3; j++) /* read whole unconditional 0 1 */
            for (int k = i; k < n; k++)          /* read whole unconditional 1 2 */
                grid[j][k]++;
    for (int i = 0; i < n; i++)
        for (int j = MAX(0, i - 1); j < MIN(n, i + 2); j++) /* read whole unconditional 0 1 */
            grid[i][j]++;
    for (int i = 0; i < n; i += 2)
        for (int j = i; j < i + 2 && j < n; j++) /* read whole unconditional 0 1 */
            line[j]++;
}

static int length_of(int i)
{
    return row[i];
}

static int shared_length(void)
{
    return shared;
}

static void irregular(int n, struct shape *shape)
{
    for (int i = 0; i < n; i++)
        for (int j = row[i]; j < 9; j++) /* read whole unconditional 0 0 */
            line[j]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < length_of(i); j++) /* read whole unconditional 0 0 */
            line[j]++;
    for (shared = 0; shared < n; shared++)
        for (int j = 0; j < shared_length(); j++) /* read whole unconditional 0 0 */
            line[j]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i * i; j++) /* read whole unconditional 0 0 */
            line[j]++;
    for (int i = 1; i < n; i++)
        for (int j = 0; j < n; j += i) /* read whole unconditional 0 0 */
            line[j]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < (i > 1 ? 2 : n); j++) /* read whole unconditional 0 0 */
            line[j]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < shape->rows; j++) /* read whole unconditional 0 0 */
            shape->rows = 2;
    for (int i = 0; i < n; i++)
        for (int j = rand() % 2; j < n; j++) /* read whole unconditional 0 0 */
            line[j]++;
    int j = 0;
    for (int i = 0; i < n; i++)
        for (; j < i; j++) /* read unconditional 0 0 */
            line[j]++;
}

static void imperfect(int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 2; j++) /* read unconditional 1 1 */
            line[i++]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) /* read unconditional 1 1 */
            line[j++]++;
    for (int i = 0; i < n; i++) {
        double s;
        for (int j = 0; j < n; j++) /* read unconditional 1 1 */
            s = grid[i][j], line[j] = (int)s;
    }
    for (int i = 0; i < n; i++) {
        int k = i * 2;
        for (int j = 0; j < k; j++) /* read unconditional 0 1 */
            line[j]++;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) /* read unconditional 1 1 */
            line[j]++;
        length_of(i);
    }
    for (int i = 0; i < n; i++)
        if (i % 2)
            for (int j = 0; j < n; j++) /* read 1 1 */
                line[j]++;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) /* read whole 1 1 */
            if (line[j] < 0)
                break;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) /* read unconditional 1 1 */
            line[j]++;
        if (line[i] < 0)
            break;
    }
}

static int fib(int n)
{
    if (n < 2)
        return n;
    int x = fib(n - 1); /* calls fib 2 */
    int y = fib(n - 2); /* calls fib 1 */
    return x + y;
}

static long results(int n, int (*indirect)(int))
{
    int p = length_of(1); /* calls length_of 1 */
    fib(p);               /* calls fib 1 */
    if (length_of(2))     /* calls length_of 1 */
        fib(1);
    line[0] = indirect(3); /* calls indirect 1 */
    int q = length_of(4);  /* calls length_of 2 */
    if (n)
        fib(1);
    for (int i = 0; i < n; i++)
        fib(1);
    fib(2);
    return q + 1L + length_of(5) + /* calls length_of 2 */
           fib(3);                 /* calls fib 1 */
}

int main(void)
{
    struct shape shape = {3, 3};
    counters(4, 3);
    perfect(4, &shape);
    irregular(4, &shape);
    imperfect(4);
    return results(2, length_of) == 0;
}
