/* One loop, whose verdict depends on its caller's caller. */
#include <stdio.h>

enum { N = 200 };
static long a[N + 1], b[N];

static long scale(long *to, const long *from)
{
    long sum = 0;
    for (int i = 0; i < N; i++) {
        to[i] = 2 * from[i] % 1000 + i;
        sum += to[i];
    }
    return sum;
}

static long wrap(long *to, const long *from)
{
    return scale(to, from) + 1;
}

static void put(int i, long value)
{
    a[i] = value;
}

static long get(int i)
{
    return a[i];
}

int main(void)
{
    printf("%ld\n", wrap(b, a));
    printf("%ld\n", wrap(a + 1, a));
    for (int k = 10; k > 2; k--) {
        long value = get(k + 1);
        put(k, value + 1);
    }
    printf("%ld\n", a[3]);
    return 0;
}
