#include <setjmp.h>

int scaled(int x);
int remembered(int x);
void clear_in_library(int *p, int n);
void protect(void (*body)(jmp_buf *));

static inline void clear(int *p, int n)
{
    for (int i = 0; i < n; i++)
        p[i] = 0;
}
