/* Each function has one loop, which is parallel unless the function's name says otherwise. */
#define _GNU_SOURCE
#include <alloca.h>
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LOOP(name) \
    void name(void) \
    { \
        for (int i = 0; i < 8; i++) {
#define END }}

char words[9][8];
wchar_t wide[9][2];
long results[9];

static long eighth(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return h;
}

static long first(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    long *room = alloca(8 * count + 8);
    room[count] = va_arg(arguments, long);
    va_end(arguments);
    return room[count];
}

LOOP(arguments)
    results[i] = eighth(1, 2, 3, 4, 5, 6, 7, i) + first(i, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
END

LOOP(formats)
    char text[32];
    int number;
    snprintf(text, sizeof text, "%d %g", i, 1.5 * i);
    sscanf(text, "%d", &number);
    results[i] = number;
END

LOOP(searches)
    strcpy(words[i], "abc");
    results[i] = !strstr(words[i], "bd") + strcasecmp(words[i], "ABC") + strncasecmp(words[i], "A", 4);
END

LOOP(serial_search)
    words[i + 1][1] = strstr(words[i], "bc") ? 'b' : 'x';
END

LOOP(wide_searches)
    wcscpy(wide[i], L"a");
    results[i] = wcscmp(wide[i], L"a") + !wcschr(wide[i], 'x') + wcsnlen(wide[i], 2);
END

LOOP(sets_errno)
    results[i] = isnan(log(-1.0 - i));
END

LOOP(serial_first_output)
    printf("%d\n", i);
END

LOOP(serial_buffered_output)
    printf("%d\n", i);
END

LOOP(serial_random)
    results[i] = rand();
END

static void ignore(int number)
{
}

int main(int count, char **words)
{
    signal(SIGCHLD, ignore), signal(SIGPIPE, ignore);
    arguments(), formats(), searches(), serial_search(), wide_searches();
    serial_first_output(), serial_buffered_output(), serial_random(), sets_errno();
    return count > 1 && errno != EDOM;
}
