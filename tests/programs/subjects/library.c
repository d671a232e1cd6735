// The model of libc and libm.
#define _GNU_SOURCE
#include "../../../include/sd3/pool.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 16, W = 16, PAGE = 4096 };
static char text[N + 1][W], copy[N + 1][W];
static int a[N + 1];
static double x[N + 1];
static char format[] = "%*d%Lg%.*s%n";

static void fill_text(void)
{
    for (int i = 0; i <= N; i++) // expect: parallel
        snprintf(text[i], W, "%d %d.5,w%c", i, i, 'a' + i);
}

static void print_to(char *out, const char *how, ...)
{
    va_list arguments;
    va_start(arguments, how);
    vsnprintf(out, W, how, arguments);
    va_end(arguments);
}

static void printing(void)
{
    for (int i = 0; i < N; i++) // expect: parallel
        snprintf(copy[i], W, "%.3s%n", text[i], &a[i]);
    for (int i = 0; i < N; i++) // expect: serial
        snprintf(copy[i], W, "%*d%n", a[i], i, &a[i + 1]);
    for (int i = 0; i < N; i++) // expect: parallel
        snprintf(copy[i], W, format, 1, i, 1.0L, 2, text[i], &a[i]);
    for (int i = 0; i < N; i++) // expect: serial
        snprintf(copy[i + 1], W, format, 1, i, 1.0L, 2, copy[i], &a[i]);
    for (int i = 0; i < N; i++) // expect: parallel
        print_to(copy[i + 1], "%g%.0s%s", 0.5, copy[i], text[i]);
    for (int i = 0; i < N; i++) // expect: serial
        print_to(copy[i + 1], "%g%.1s", 0.5, copy[i]);
    for (int i = 0; i < N; i++) // expect: unknown untraced=vsnprintf
        print_to(copy[i], "%2$s%1$d", i, text[i]);
    for (int i = 0; i < N; i++) { // expect: parallel
        char *made;
        a[i] = asprintf(&made, "%s!", text[i]);
        a[i] += made[0]++;
        free(made);
    }
}

static void scanning(void)
{
    static char line[N * 2 + 1] = "1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 7 ";
    static short halves[N + 1];
    for (int i = 0; i < N; i++) // expect: parallel
        sscanf(text[i], "%hd %lf,%[^]%]%n", &halves[i], &x[i], copy[i], &a[i]);
    for (int i = 0; i < N; i++) // expect: renamable
        sscanf(text[i], "%d", (int *)&halves[i]);
    for (int i = 0; i < N; i++) // expect: serial
        sscanf(text[a[i] % N], "%*d %d", &a[i + 1]);
    for (int i = 0; i < N; i++) // expect: parallel
        sscanf(text[a[i] % N], "%*d no %d", &a[i + 1]);
    for (int i = 0; i < N; i++) // expect: serial
        sscanf(copy[i], "%s", copy[i + 1]);
    for (int i = 0; i < N; i++) { // expect: parallel
        a[i] = atoi(&line[2 * i]);
        line[2 * i] = '0';
    }
}

static void tokens(void)
{
    static char words[] = "a b c d";
    static char *left = words;
    for (int i = 0; i < N; i++) { // expect: parallel
        char *rest;
        strtok_r(text[i], " ", &rest);
        a[i] = (int)strlen(strtok_r(NULL, ",", &rest));
    }
    for (int i = 0; i < 3; i++) // expect: serial
        a[i] = *strsep(&left, " ");
}

static void numbers(void)
{
    static unsigned seeds[N];
    static unsigned short state[3];
    for (int i = 0; i < N; i++) // expect: parallel
        a[i] += rand_r(&seeds[i]) % 9;
    for (int i = 0; i < N; i++) // expect: serial
        a[i] += rand_r(seeds) % 9;
    for (int i = 0; i < N; i++) // expect: serial
        x[i] += erand48(state);
    for (int i = 0; i < N; i++) // expect: parallel
        x[i] = modf(frexp(x[i], &a[i]), &x[i]);
    for (int i = 0; i < N; i++) // expect: serial
        modf(x[i] + 1, &x[i + 1]);
    for (int i = 0; i < N; i++) { // expect: parallel
        errno = 0;
        long number = strtol(i % 2 ? "99999999999999999999" : text[i], NULL, 10);
        a[i] += errno == ERANGE ? -1 : (int)number;
    }
}

static void mappings(void)
{
    FILE *file = tmpfile();
    fwrite(text, 1, sizeof text, file);
    fflush(file);
    for (int i = 0; i < N; i++) { // expect: parallel
        char *map = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        map[0] += i;
        map = mremap(map, PAGE, 2 * PAGE, MREMAP_MAYMOVE);
        a[i] += map[0] + map[PAGE]++;
        munmap(map, 2 * PAGE);
    }
    for (int i = 0; i < N; i++) { // expect: serial ordered-io=mmap
        char *map = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(file), 0);
        a[i] += map[0]++;
        munmap(map, PAGE);
    }
    rewind(file);
    char *line = NULL;
    size_t capacity = 0;
    for (int i = 0; i < 2; i++) // expect: serial ordered-io=getdelim
        a[i] += (int)getdelim(&line, &capacity, ',', file) + line[0];
    free(line);
}

static void through_pointers(double (*function)(double), char *(*put)(char *, const char *))
{
    for (int i = 0; i < N; i++) // expect: parallel
        x[i] = function(x[i]);
    for (int i = 0; i < N; i++) // expect: parallel
        put(copy[i], text[i]);
    for (int i = 0; i < N; i++) // expect: serial
        put(copy[i + 1], copy[i]);
    for (int i = 0; i < N; i += 4) // expect: parallel
        qsort(text[i], 4, W, (int (*)(const void *, const void *))strcmp);
    a[0] += function == cos;
}

static void use_block(int *block, int i)
{
    *block = i;
    a[i] += *block;
}

static void pools(void)
{
    int *block = malloc(sizeof *block);
    for (int i = 0; i < N; i++) // expect: renamable
        use_block(block, i);
    // Two threads would really share this block, so the loop is in a form that gets no pragma.
    for (int i = 0; i * i < N; i++) { // expect: parallel form=other
        SD3_POOL_ALLOC(block, sizeof *block);
        use_block(block, i);
        SD3_POOL_FREE(block, sizeof *block);
    }
}

int main(void)
{
    fill_text();
    printing();
    scanning();
    tokens();
    numbers();
    mappings();
    through_pointers(cos, strcpy);
    pools();
    for (int i = 0; i <= N; i++)
        printf("%d %g %s %s\n", a[i], x[i], text[i], copy[i]);
    return 0;
}
