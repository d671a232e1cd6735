/* Its analysis needs some tens of MiB, in time steps that repeat. It ends with status 3. */
#include <stdio.h>

enum {
    BYTES = 1 << 23,
    TOUCHES = 60000
};

static unsigned char table[BYTES];

__attribute__((noinline)) static void fill(void)
{
    for (int i = 0; i < 1000; i++)
        table[i] = (unsigned char)i;
}

__attribute__((noinline)) static unsigned scatter(unsigned touches)
{
    unsigned sum = 0;
    for (unsigned i = 0, at = 1; i < touches; i++) {
        at = at * 1664525 + 1013904223;
        sum += table[at >> 9]++ + table[0]++;
    }
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    unsigned sum = 0;
    fill();
    for (int step = 0; step < 4 + argc; step++)
        sum += scatter(argc > 1 ? TOUCHES / 2 : TOUCHES * 2);
    printf("%u\n", sum);
    return 3;
}
