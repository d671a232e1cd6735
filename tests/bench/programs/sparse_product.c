/* Multiplies a sparse matrix by its transpose, in compressed rows, by Gustavson's method. */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PER_ROW = 10
};

struct sparse {
    int order;
    int *start, *column;
    double *value;
};

static struct sparse new_sparse(int order, int capacity)
{
    struct sparse m = {.order = order};
    m.start = allocate((size_t)order + 1, sizeof *m.start);
    m.column = allocate((size_t)capacity + 1, sizeof *m.column);
    m.value = allocate((size_t)capacity + 1, sizeof *m.value);
    return m;
}

static void free_sparse(struct sparse *m)
{
    free(m->start);
    free(m->column);
    free(m->value);
}

static struct sparse random_sparse(int order)
{
    struct sparse m = new_sparse(order, order * MOST_PER_ROW);
    uint64_t seed = 3;
    int used = 0;
    for (int i = 0; i < order; i++) {
        int column = i;
        for (uint32_t left = 1 + next_random(&seed) % MOST_PER_ROW; left > 0; left--) {
            m.column[used] = column;
            m.value[used++] = 1 + next_random(&seed) % 9;
            column = (column + 1 + (int)(next_random(&seed) % 2000)) % order;
        }
        m.start[i + 1] = used;
    }
    return m;
}

static struct sparse transpose(const struct sparse *a)
{
    struct sparse t = new_sparse(a->order, a->start[a->order]);
    int *filled = allocate((size_t)a->order, sizeof *filled);
    for (int p = 0; p < a->start[a->order]; p++)
        t.start[a->column[p] + 1]++;
    for (int i = 0; i < a->order; i++)
        t.start[i + 1] += t.start[i];
    for (int i = 0; i < a->order; i++) {
        for (int p = a->start[i]; p < a->start[i + 1]; p++) {
            int j = a->column[p];
            int place = t.start[j] + filled[j]++;
            t.column[place] = i;
            t.value[place] = a->value[p];
        }
    }
    free(filled);
    return t;
}

static struct sparse multiply(const struct sparse *a, const struct sparse *b)
{
    int capacity = 0;
    for (int p = 0; p < a->start[a->order]; p++)
        capacity += b->start[a->column[p] + 1] - b->start[a->column[p]];
    struct sparse c = new_sparse(a->order, capacity);
    int *place = allocate((size_t)a->order, sizeof *place);
    for (int j = 0; j < a->order; j++)
        place[j] = -1;
    int used = 0;
    for (int i = 0; i < a->order; i++) {
        for (int p = a->start[i]; p < a->start[i + 1]; p++) {
            int k = a->column[p];
            for (int q = b->start[k]; q < b->start[k + 1]; q++) {
                int j = b->column[q];
                if (place[j] < c.start[i]) {
                    place[j] = used;
                    c.column[used++] = j;
                }
                c.value[place[j]] += a->value[p] * b->value[q];
            }
        }
        c.start[i + 1] = used;
    }
    free(place);
    return c;
}

int main(int argc, char **argv)
{
    struct sparse a = random_sparse(size_argument(argc, argv, 500000));
    struct sparse t = transpose(&a);
    struct sparse c = multiply(&a, &t);
    double total = 0;
    for (int p = 0; p < c.start[c.order]; p++)
        total += c.value[p] * (c.column[p] % 7);
    printf("%d entries, checksum %.0f\n", c.start[c.order], total);
    free_sparse(&a);
    free_sparse(&t);
    free_sparse(&c);
    return 0;
}
