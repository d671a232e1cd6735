/* Heat spreading through a cube: a seven-point stencil on two grids that swap at each step. */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    STEPS = 100
};

static void diffuse(int n, double from[n][n][n], double to[n][n][n])
{
    for (int z = 1; z < n - 1; z++) {
        for (int y = 1; y < n - 1; y++) {
            for (int x = 1; x < n - 1; x++) {
                double around = from[z - 1][y][x] + from[z + 1][y][x] + from[z][y - 1][x] +
                                from[z][y + 1][x] + from[z][y][x - 1] + from[z][y][x + 1];
                to[z][y][x] = 0.4 * from[z][y][x] + 0.1 * around;
            }
        }
    }
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 120);
    double(*grid)[n][n] = allocate((size_t)n, sizeof *grid);
    double(*next)[n][n] = allocate((size_t)n, sizeof *next);
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                grid[z][y][x] = next[z][y][x] = (x + 2 * y + 3 * z) % 17;

    for (int step = 0; step < STEPS; step++) {
        diffuse(n, grid, next);
        double(*old)[n][n] = grid;
        grid = next;
        next = old;
    }

    double heat = 0;
    for (int z = 0; z < n; z++)
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++)
                heat += grid[z][y][x];
    printf("total heat %.10g\n", heat);
    free(grid);
    free(next);
    return 0;
}
