#include "shared.h"

int scaled(int x)
{
    return 3 * x;
}

int remembered(int x)
{
    static int last;
    return last += x;
}

void clear_in_library(int *p, int n)
{
    clear(p, n);
}

void protect(void (*body)(jmp_buf *))
{
    jmp_buf escape;
    if (!setjmp(escape))
        body(&escape);
}
