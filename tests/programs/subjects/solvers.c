/* Loops whose iterations make the same events. Arguments: how the last one ends, and a seed. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    N = 1000,
    STEPS = 12
};

static int neighbour[N];
static double weight[N], even[N], odd[N];
double damping; /* Read again and again. */

static void add_to(double *total, double term)
{
    *total += term;
}

__attribute__((noinline)) static double gather(const double *from, double *to, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++) {
        to[i] = weight[i] * from[neighbour[i]];
        if (neighbour[i] % 3)
            to[i] *= damping;
        add_to(&total, to[i]);
    }
    return total;
}

static void in_place(void)
{
    for (int step = 0; step < STEPS; step++)
        gather(even, even, N);
}

/* The weights come from an earlier iteration, and one step in the middle is different. */
static void interrupted(void)
{
    for (int step = 0; step < 2 * STEPS; step++) {
        if (step == 0)
            for (int i = 0; i < N; i++)
                weight[i] = 0.5;
        gather(even, odd, step == STEPS ? N - 7 : N);
    }
}

static void ping_pong(void)
{
    for (int step = 0; step < 2 * STEPS + 1; step++)
        gather(step % 2 ? odd : even, step % 2 ? even : odd, N);
}

static void with_scratch(void)
{
    for (int outer = 0; outer < 3; outer++)
        for (int step = 0; step < STEPS + outer; step++) {
            double *scratch = malloc(N * sizeof *scratch);
            odd[0] = gather(even, scratch, N);
            free(scratch);
        }
}

/* The inner loop repeats too, but for one run that is shorter and one that is longer. */
static void nested(void)
{
    for (int outer = 0; outer < 11; outer++) {
        for (int step = 0; step < 6 - (outer == 5) + (outer == 10); step++)
            gather(odd, even, N);
        gather(even, odd, N / 2);
    }
}

/* Now and then a step differs at some depth, at some place in it. */
static void erratic(unsigned long seed)
{
    for (int outer = 0; outer < 24; outer++) {
        seed = seed * 6364136223846793005UL + 1442695040888963407UL;
        int change = (int)(seed >> 60), place = (int)(seed >> 40 & 7);
        for (int step = 0; step < (change == 0 ? place : 7); step++) {
            gather(odd, even, N / 8);
            gather(even, odd, change == 1 && step == place ? N / 2 - 1 : N / 2);
        }
        gather(even, even, change == 2 ? place : 9);
    }
}

static void recursive(int depth)
{
    for (int step = 0; step < 6; step++) {
        gather(odd, odd, N / 2);
        if (depth > 0)
            recursive(depth - 1);
    }
}

static void *beside(void *own)
{
    for (int step = 0; step < STEPS; step++)
        gather(weight, own, N);
    return NULL;
}

static void in_threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, beside, odd);
    beside(even);
    pthread_join(other, NULL);
}

static void until_the_end(const char *how)
{
    int exits = strcmp(how, "exit") == 0, dies = strcmp(how, "die") == 0;
    for (int step = 0; step < STEPS; step++) {
        gather(even, odd, N);
        if (step == STEPS - 2 && exits)
            exit(0);
        if (step == STEPS - 2 && dies)
            abort();
        gather(odd, even, N);
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N; i++)
        neighbour[i] = (int)((unsigned)i * (unsigned)i % N);
    damping = 0.5;
    in_place();
    interrupted();
    ping_pong();
    with_scratch();
    nested();
    erratic(argc > 2 ? strtoul(argv[2], NULL, 0) : 1);
    recursive(1);
    in_threads();
    until_the_end(argc > 1 ? argv[1] : "");
    return 0;
}
