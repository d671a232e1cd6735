/* With an argument, `scatter` has a conflict, and the scratch array of `smooth` is read afterwards.
 */
#include <stdio.h>

enum {
    SIZE = 100
};

static int data[SIZE], where[SIZE];
static double total;

static void scatter(void)
{
    for (int i = 0; i < SIZE; i++)
        data[where[i]] = 3 * data[where[i]] + 1;
}

static void sum(void)
{
    for (int i = 0; i < SIZE; i++)
        total += data[i];
}

static void fill(int *pair, int value)
{
    pair[0] = value;
    pair[1] = value + 1;
}

static void smooth(int shows_last)
{
    int pair[2];
    for (int i = 0; i < SIZE; i++) {
        fill(pair, data[i]);
        data[i] = pair[0] + pair[1];
    }
    if (shows_last)
        printf("%d\n", pair[1]);
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < SIZE; i++)
        where[i] = i / argc;
    scatter();
    smooth(argc > 1);
    sum();
    printf("%g\n", total);
    return 0;
}
