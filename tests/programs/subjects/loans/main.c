// Loops that lend their variables to other modules, which may or may not keep the pointers.
#include <stdio.h>

enum { N = 40 };

void fill(unsigned *p, unsigned seed);
unsigned digest(const unsigned *p);
void keep(unsigned *p);
void keep_elsewhere(unsigned *p);
void call_back(unsigned *p);
unsigned digest_kept(void);
unsigned digest_lent(void);
unsigned digest_listed(void);

extern unsigned only_here[4], lent[4], listed[4];
static unsigned out[N];

static void borrowed(void)
{
    unsigned work[4];
    fill(work, 1);
    for (int i = 0; i < N; i++) {
        fill(work, i);
        out[i] += digest(work);
    }
}

static void kept_before(void)
{
    unsigned work[4];
    keep_elsewhere(work);
    for (int i = 0; i < N; i++) {
        fill(work, i);
        out[i] += digest_kept();
    }
}

static void kept_inside(void)
{
    unsigned work[4];
    for (int i = 0; i < N; i++) {
        fill(work, i);
        if (i == N - 1)
            keep(work);
    }
    out[0] += digest_kept();
}

void comes_back(unsigned *outer)
{
    unsigned work[4];
    if (!outer)
        return call_back(work);
    for (int i = 0; i < N; i++) {
        fill(work, i);
        fill(outer, digest(work));
        out[i] += digest(outer);
    }
}

static void global_only_here(void)
{
    for (int i = 0; i < N; i++) {
        fill(only_here, i);
        out[i] += digest(only_here);
    }
}

static void global_lent_elsewhere(void)
{
    for (int i = 0; i < N; i++) {
        fill(lent, i);
        out[i] += digest_lent();
    }
}

static void global_in_a_table(void)
{
    for (int i = 0; i < N; i++) {
        fill(listed, i);
        out[i] += digest_listed();
    }
}

int main(void)
{
    borrowed();
    kept_before();
    kept_inside();
    comes_back(NULL);
    global_only_here();
    global_lent_elsewhere();
    global_in_a_table();
    printf("%u\n", digest(out));
    return 0;
}
