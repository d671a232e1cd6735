// Each loop that `// loop` marks must have one entry, on its line, at every level.
#include <stdio.h>

struct node {
    struct node *next;
    int value;
};

int table[1000];
static struct node nodes[100];

static inline void scale(int *row, int count)
{
    for (int i = 0; i < count; i++) // loop
        row[i] *= 3;
}

__attribute__((noinline)) void shift(int *to, const int *from, int count)
{
    for (int i = 0; // loop
         i < count; i++)
        to[i] = from[i] + 1;
}

__attribute__((noinline)) int walk(struct node *list)
{
    int last = 0;
    while (list) { // loop
        last = list->value += last;
        list = list->next;
    }
    return last;
}

int work(int count)
{
    int k = 0;
    do { // loop
        table[k] = table[k] * 5 + k;
    } while (++k < count);
    for (;;) { // loop
        if (table[k--] == 7 || k < 0)
            break;
    }
    scale(table, count);
    scale(table + 500, count / 2);
    for (int i = 1; i < count / 10; i++) // loop
        nodes[i - 1].next = &nodes[i];
    shift(table + 500, table, count); // The vector body and its remainder.
    shift(table + 1, table, count);   // They overlap, so the plain version runs.
    return printf("%d %d\n", walk(nodes), table[k + 1]) < 0;
}
