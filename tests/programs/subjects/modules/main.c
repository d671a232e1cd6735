#include "shared.h"

#include <stdio.h>

enum { N = 20 };
static int a[N];

static void direct(void)
{
    for (int i = 0; i < N; i++)
        a[i] = scaled(i);
}

static void indirect(int (*function)(int))
{
    for (int i = 0; i < N; i++)
        a[i] = function(a[i]);
}

static void stateful(void)
{
    for (int i = 0; i < N; i++)
        a[i] = remembered(a[i]);
}

static void leave_at(jmp_buf *escape, int i)
{
    if (i == 5)
        longjmp(*escape, 1);
}

static void escaping(jmp_buf *escape)
{
    for (int i = 0; i < N; i++)
        leave_at(escape, i);
}

int main(int argc, char **argv)
{
    (void)argv;
    clear(a, N);
    clear_in_library(a, N);
    direct();
    indirect(scaled);
    stateful();
    if (argc > 1)
        protect(escaping);
    printf("%d\n", a[N - 1]);
    return 0;
}
