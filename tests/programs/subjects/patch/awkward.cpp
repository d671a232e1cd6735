// As awkward.c.
#include <stdio.h>

constexpr int size = 20'000;
static long a[size + 1];
static const char *const text = R"x(" for (;;) { )" )x";

template <int shift> static void pull()
{
    for (int i = 1; i <= size; i++)
        a[i] = a[i - shift] % 1000 + 1;
}

template <typename T> static void add(T step)
{
    for (int i = 0; i < size; i++) // threaded
        a[i] += step * i;
}

static constexpr void fill(long *values)
{
    for (int i = 0; i < size; i++)
        values[i] = i;
}

template <typename F> static void run(F function)
{
    function();
}

int main()
{
    fill(a);
    pull<0>();
    pull<1>();
    add(2);
    add(3L);
    run([] {
        for (int i = 0; i < size; i++) // threaded
            a[i] ^= i;
    });
    long sum = 0;
    for (long value : a) // threaded
        sum += value;
    printf("%s %ld\n", text, sum);
}
