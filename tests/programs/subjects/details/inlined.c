/* Calls and counters in nests that are one record, and in those that cannot be with --nests. */
#include <assert.h>

struct triple {
    int x, y, z;
};

static int grid[12][12], line[200], flag = 1, size = 12;
static struct triple triples[40];

static int count(void)
{
    return size;
}

static int *at(int i, int j)
{
    assert(i >= 0 && j < 12);
    return &grid[i][j];
}

static int square(int x)
{
    return x * x;
}

static void shift(int *row)
{
    for (int j = 1; j < count(); j++)
        row[j] = row[j - 1];
}

int main(void)
{
    for (int i = 1; i < count(); i++)
        for (int j = 0; j < count() - 1; j++)
            *at(i, j) = *at(i - 1, j + 1) + 1;
    for (int i = 0; i < 12; i++) {
        shift(grid[i]);
        if (flag)
            shift(line);
        if (!flag)
            shift(line + square(2));
    }
    for (int i = 1; i < 100; i++) {
        int before = line[i - 1];
        line[i] = before % 2 ? square(before % 5) : before + 1;
    }
    for (int i = 0; i < 9; i++)
        for (int j = 2 * i + 9; j > 2 * i; j -= 3)
            line[j] += line[j + 1];
    for (unsigned i = 1; i < 9; i++)
        for (unsigned char c = (unsigned char)(i + 120); c < i + 130; c++)
            line[c] += line[c - 1];
    for (int i = 0; i < 9; i++)
        for (struct triple *p = triples + 2 * i; p < triples + 2 * i + 8; p++)
            p->x += i;
    return 0;
}
