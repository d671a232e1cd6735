/* Loops whose dependences and exits an optimizer disguises, or spreads over several parts. */
#include <stdio.h>

#define APART __attribute__((noinline))

enum {
    N = 96
};

int a[2 * N], b[2 * N];
signed char bytes[N];
long large[N];
volatile int length = N;

APART void reaches_the_remainder(int n)
{
    for (int i = 0; i < n; i++) // expect: not-parallel
        a[i + 16] = a[i] * b[i];
}

APART void overwrites_in_the_remainder(int n)
{
    for (int i = 0; i < n; i++) // expect: not-parallel
        a[i] = a[i + 16] * b[i];
}

APART void has_a_harmless_remainder(int n)
{
    for (int i = 0; i < n; i++) // expect: parallel
        a[i] = a[i] * b[i] + 1;
    b[0] = a[0];
}

APART void runs_twice(int n)
{
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < n; i++) // expect: parallel
            a[i] = a[i] * b[i] + k;
}

APART void breaks_by_the_counter(int n, int last)
{
    for (int i = 0; i < n; i++) { // expect: not-parallel
        if (i == last)
            break;
        a[i] = b[i] * 3;
    }
    for (int i = 0; i < n; i++) { // expect: not-parallel
        if (3 * i > 100)
            return;
        a[i] += i * b[i];
    }
}

APART void ends_in_its_body(int n)
{
    int k = 0;
    for (;;) { // expect: not-parallel
        a[k] += b[k];
        if (++k >= n)
            break;
    }
}

APART long changes_widths(int n, int back)
{
    long most = 0, sum = 0, k = 0;
    for (int i = 0; i < n; i++) // expect: not-parallel
        if ((int)large[i] > (int)most)
            most = large[i];
    for (int i = 0; i < n; i++) // expect: not-parallel
        sum = (int)(sum + large[i]) + 3000000000L;
    int cut = 0;
    for (int i = 0; i < n; i++) // expect: not-parallel
        if (large[i] > cut)
            cut = large[i];
    for (int i = 0; i < n; i++) {
        a[i] += (int)(k >> 30);
        k += (unsigned)back;
    }
    signed char top = 0;
    for (int i = 0; i < n; i++)
        if ((unsigned char)bytes[i] > (unsigned char)top)
            top = bytes[i];
    return most + sum + cut + k + top;
}

APART int has_unusual_values(int n, int back)
{
    for (unsigned i = 50; i < 90; i += back)
        a[i]++;
    int any = 5;
    for (int i = 0; i < n; i++)
        if (b[i] > 100)
            any = any || b[i];
    return any;
}

struct row {
    long cells[5];
};

APART long changes_its_copy(struct row row, int k)
{
    row.cells[k % 5] += k;
    return row.cells[b[k] % 5];
}

APART void passes_a_struct(int n)
{
    struct row row = {{n, 1, 2, 3, 4}};
    for (int i = 0; i < n; i++) // expect: parallel
        a[i] += changes_its_copy(row, i);
}

APART void has_arrays_of_variable_length(int n)
{
    int outer[n];
    for (int i = 0; i < n; i++) { // expect: parallel
        int inner[1 + i % 7];
        for (int k = 0; k <= i % 7; k++)
            inner[k] = b[i + k] * k;
        outer[i] = inner[b[i] % (1 + i % 7)];
    }
    for (int i = 1; i < n; i++) { // expect: not-parallel
        int inner[1 + i % 7];
        for (int k = 0; k <= i % 7; k++)
            inner[k] = outer[b[i] % i] + k;
        a[i] = outer[i] = inner[b[i] % (1 + i % 7)];
    }
}

int main(void)
{
    int n = length;
    for (int i = 0; i < n; i++) {
        a[i] = b[i] = b[n + i] = i * 37 % 11;
        large[i] = i * 37 % 101 * 0x12345678L;
        bytes[i] = (signed char)(i * 37);
    }
    reaches_the_remainder(n / 5);
    overwrites_in_the_remainder(n / 5);
    has_a_harmless_remainder(n - 1);
    runs_twice(n - 1);
    breaks_by_the_counter(n, n / 2);
    ends_in_its_body(n);
    printf("%ld\n", changes_widths(n, -n));
    printf("%d\n", has_unusual_values(n, -n / 48));
    passes_a_struct(n);
    has_arrays_of_variable_length(n);
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = 31 * hash + a[i];
    printf("%u\n", hash);
    return 0;
}
