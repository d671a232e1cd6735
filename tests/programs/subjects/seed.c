/* The fuzzers start from its recording, tests/fuzz/packed.zst, and their reports quote it. */
#include <stdlib.h>
#include <string.h>
static int grid[24][24], next[16], total;
static int scaled(const int *p, int k) { return *p * k; }
int main(int argc, char **argv)
{
    int *copy = malloc(sizeof grid), seen = argc;
    for (int i = 0; i < 16; i++) next[i] = (i * 7 + argc) % 16;
    for (int step = 0; step < 600; step++)
        for (int i = 1; i < 23; i++)
            for (int j = 1; j < 23; j++)
                grid[i][j] = grid[i - 1][j] + grid[i][j + 1];
    for (int i = 0, at = 0; i < 12; i++, at = next[at]) {
        total += scaled(&next[at], i) + scaled(&seen, 2);
        if (at & 1) memcpy(copy + at, grid[i], 16);
        if (argc > 5) next[i] = seen;
    }
    total += copy[next[0] | 1] & 0;
    free(copy);
    return total & 0;
}
