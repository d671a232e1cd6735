/* Conjugate gradients on the Laplacian of a random graph, stored as compressed sparse rows. */
#include "common.h"

#include <stdio.h>

enum {
    EDGES_PER_ROW = 5,
    STEPS = 30
};

struct sparse {
    int rows;
    int *row_start;
    int *column;
    double *value;
};

static void put(struct sparse *m, int *filled, int row, int column, double value)
{
    int at = m->row_start[row] + filled[row]++;
    m->column[at] = column;
    m->value[at] = value;
}

static struct sparse random_laplacian(int rows)
{
    int edges = rows * EDGES_PER_ROW;
    int *other_end = allocate((size_t)edges, sizeof(int));
    int *degree = allocate((size_t)rows, sizeof(int));
    uint64_t seed = 1;
    for (int e = 0; e < edges; e++) {
        other_end[e] = (int)next_random(&seed) % rows;
        degree[e / EDGES_PER_ROW]++;
        degree[other_end[e]]++;
    }

    size_t entries = 2 * (size_t)edges + (size_t)rows;
    struct sparse m = {rows, allocate((size_t)rows + 1, sizeof(int)),
                       allocate(entries, sizeof(int)), allocate(entries, sizeof(double))};
    for (int i = 0; i < rows; i++)
        m.row_start[i + 1] = m.row_start[i] + degree[i] + 1;
    int *filled = allocate((size_t)rows, sizeof(int));
    for (int i = 0; i < rows; i++)
        put(&m, filled, i, i, degree[i] + 0.01);
    for (int e = 0; e < edges; e++) {
        put(&m, filled, e / EDGES_PER_ROW, other_end[e], -1);
        put(&m, filled, other_end[e], e / EDGES_PER_ROW, -1);
    }
    free(other_end);
    free(degree);
    free(filled);
    return m;
}

static void multiply(const struct sparse *m, const double *x, double *y)
{
    for (int i = 0; i < m->rows; i++) {
        double sum = 0;
        for (int k = m->row_start[i]; k < m->row_start[i + 1]; k++)
            sum += m->value[k] * x[m->column[k]];
        y[i] = sum;
    }
}

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

int main(int argc, char **argv)
{
    int n = size_argument(argc, argv, 150000);
    struct sparse m = random_laplacian(n);
    double *x = allocate((size_t)n, sizeof *x);
    double *residual = allocate((size_t)n, sizeof *residual);
    double *direction = allocate((size_t)n, sizeof *direction);
    double *image = allocate((size_t)n, sizeof *image);
    for (int i = 0; i < n; i++)
        residual[i] = direction[i] = i % 10;

    double error = dot(n, residual, residual);
    for (int step = 0; step < STEPS; step++) {
        multiply(&m, direction, image);
        double alpha = error / dot(n, direction, image);
        for (int i = 0; i < n; i++) {
            x[i] += alpha * direction[i];
            residual[i] -= alpha * image[i];
        }
        double previous = error;
        error = dot(n, residual, residual);
        for (int i = 0; i < n; i++)
            direction[i] = residual[i] + error / previous * direction[i];
    }
    printf("squared length %.8g\n", dot(n, x, x));
    free(x);
    free(residual);
    free(direction);
    free(image);
    free(m.row_start);
    free(m.column);
    free(m.value);
    return 0;
}
