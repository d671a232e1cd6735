// Accesses that are not plain loads and stores, and addresses that are reused.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 32 };
struct big {
    long field[6];
};
typedef int lanes __attribute__((vector_size(16)));
static struct big items[N + 1];
static lanes vectors[N + 1];
static int out[N];
static atomic_int tickets, flags[N];
static volatile int port;

static long first_of(struct big copy)
{
    copy.field[1] += copy.field[0];
    return copy.field[1];
}

static struct big filled(long value)
{
    return (struct big){{value, 1}};
}

static int sum_of(int count, ...)
{
    va_list list;
    int sum = 0;
    va_start(list, count);
    for (int i = 0; i < count; i++) // expect: serial
        sum += va_arg(list, int);
    va_end(list);
    return sum;
}

static void copies(void)
{
    for (int i = 0; i < N; i++) // expect: parallel
        items[i] = filled(first_of(items[i]) + first_of(filled(i)));
    for (int i = 0; i < N; i++) // expect: renamable
        items[i] = items[i + 1];
    for (int i = 0; i < N; i++) // expect: serial
        items[i + 1].field[5] = first_of(items[i]);
    for (int i = 0; i < N; i++) // expect: parallel
        out[i] = sum_of(9, i, 2, 3, 4, 5, 6, 7, 8, (int)first_of(items[i]));
    for (int i = 0; i < N; i++) // expect: serial
        vectors[i + 1] = vectors[i] + i;
}

static void special(void)
{
    for (int i = 0; i < N; i++) // expect: serial
        out[i] += atomic_fetch_add(&tickets, 1);
    for (int i = 0; i < N; i++) { // expect: parallel
        int expected = 0;
        atomic_compare_exchange_strong_explicit(&flags[i], &expected, i, memory_order_relaxed,
                                                memory_order_relaxed);
    }
    for (int i = 0; i < N; i++) { // expect: serial
        int expected = N + i;
        atomic_compare_exchange_strong(&tickets, &expected, N + i + 1);
    }
    for (int i = 0; i < N; i++) // expect: renamable
        port = i;
}

static void lifetimes(void)
{
    for (int i = 0; i < N; i++) { // expect: parallel
        int block[4] = {i}, sized[i + 1], *literal = (int[]){i, 2};
        struct big local = {{i}};
        sized[i] = block[0] + literal[1];
        out[i] += sized[i] + (int)local.field[0];
    }
    for (int i = 0; i < N; i++) { // expect: parallel
        void *placed = NULL;
        int *aligned = aligned_alloc(64, 64);
        if (!aligned || posix_memalign(&placed, 32, 32))
            abort();
        *aligned = *(int *)placed = i;
        out[i] += *aligned + *(int *)placed;
        free(aligned);
        free(placed);
    }
    static int *slots[N + 1];
    for (int i = 0; i <= N; i++) // expect: parallel
        slots[i] = calloc(1, sizeof(int));
    for (int i = 0; i < N; i++) { // expect: serial
        *slots[i + 1] = i;
        free(realloc(slots[i], 4096));
    }
    free(slots[N]);
    switch (out[0]) {
        int bypassed[1];
    default:
        bypassed[0] = 1;
        for (int i = 0; i < N; i++) // expect: serial
            out[i] += bypassed[0] ^= i;
    }
}

static void strings(void)
{
    static char text[N + 1][16], joined[4 * N];
    for (int i = 0; i <= N; i++) // expect: parallel
        sprintf(text[i], "%d%%%s", i, "x");
    for (int i = 0; i < N; i++) { // expect: parallel
        char *copy = strdup(text[i]);
        out[i] += atoi(copy) + (strchr(copy, '%') != NULL) + !strcmp(copy, text[N]);
        strcat(text[i], "y");
        free(copy);
    }
    for (int i = 0; i < N; i++) // expect: serial
        snprintf(text[i + 1], sizeof text[0], "%d%.*s", i, 3, text[i]);
    for (int i = 0; i < N; i++) // expect: renamable
        text[i][0] = (char)('a' + !strncmp(text[i + 1], "3", 1));
    for (int i = 0; i < N; i++) // expect: serial
        strncat(joined, text[i], 2);
    for (int i = 0; i < N; i++) // expect: unknown untraced=snprintf
        snprintf(text[i], sizeof text[0], "%2$s%1$d", i, "z");
    puts(joined);
}

int main(void)
{
    copies();
    special();
    lifetimes();
    strings();
    unsigned h = (unsigned)vectors[N][2];
    for (int i = 0; i < N; i++)
        h = h * 31 + out[i];
    printf("%u\n", h);
    return 0;
}
