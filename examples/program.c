/* A program to profile: four loops over a signal, each of a different kind. */
#include <stdio.h>

#ifndef SAMPLES
#define SAMPLES 100000
#endif

static long level[SAMPLES];

/* Parallel: each iteration has its own element. */
static void fill(void)
{
    for (long i = 0; i < SAMPLES; i++)
        level[i] = i * i % 1000;
}

/* Renamable: level[i + 1] must be read before the next iteration overwrites it. */
static void differentiate(void)
{
    for (long i = 0; i < SAMPLES - 1; i++)
        level[i] = level[i + 1] - level[i];
}

/* Serial: each iteration needs the result of the last. */
static void smooth(void)
{
    for (long i = 1; i < SAMPLES; i++)
        level[i] = (level[i] + 3 * level[i - 1]) / 4;
}

/* A reduction: only `sum` is carried, and it is only added to. */
static long energy(void)
{
    long sum = 0;
    for (long i = 0; i < SAMPLES; i++)
        sum += level[i] * level[i];
    return sum;
}

int main(void)
{
    fill();
    differentiate();
    smooth();
    printf("energy: %ld\n", energy());
    return 0;
}
