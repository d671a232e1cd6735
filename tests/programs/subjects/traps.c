// Loops for which the obvious pragma would not compile, or would change the result.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64, DEBUG = 0 };
static int a[4 * N], b[N];
static signed char bytes[N];
static int huge[3 << 20];
static jmp_buf handler;

#define CHECK(condition) \
    if (DEBUG && !(condition)) \
    return

static void show(long extra)
{
    unsigned long hash = 0;
    for (int i = 0; i < 4 * N; i++)
        hash = 31 * hash + a[i];
    printf("%lu %ld\n", hash, extra);
}

static void dead_jumps(void)
{
    for (int i = 0; i < N; i++) { // expect: parallel form=other
        CHECK(b[i] < 100);
        a[i]++;
    }
    for (int i = 0; i < N; i++) { // expect: parallel form=other
        if (b[i] > 100) {
            exit(1);
            break;
        }
        a[i]++;
    }
    for (int i = 0; i < N; i++) { // expect: parallel form=other
        if (DEBUG)
            goto out;
        a[i]++;
    }
    for (int i = 0; i < N; i++) { // expect: parallel
        switch (i % 3) {
        case 0:
            goto next;
            break;
        default:
            a[i]++;
        }
    next:
        a[i] *= 2;
    }
    for (int i = 0; i < N; i++) { // expect: parallel lastprivate(declared_late) form=other
        extern int declared_late;
        declared_late = i;
        a[i] += declared_late;
    }
out:
    show(0);
}

static void wrapping_counters(size_t n)
{
    for (size_t i = n - 1; i != (size_t)-1; i--) // expect: parallel form=other
        a[i]++;
    for (size_t i = n; i != 0; i--) // expect: parallel
        a[i]++;
    unsigned limit = (unsigned)n;
    for (int i = -3; i != limit; i++) // expect: parallel form=other
        a[i + 3]++;
    for (int i = 0; i != limit; i++) // expect: parallel
        a[i]++;
    show(0);
}

static int head;

static void move_head(int i, int when)
{
    if (i == when)
        head = 40;
}

static void changed_start(void)
{
    for (int i = head; i < N; i++) { // expect: parallel
        a[i]++;
        move_head(i, -1);
    }
    for (int i = head; i < N; i++) { // expect: renamable
        a[i]++;
        move_head(i, 0);
    }
    show(head);
    int *start = &a[5];
    *start = 5;
    for (int i = *start; i < N; i++) // expect: renamable
        a[i] = i + 7;
    *start = 6;
    for (int i = *start; i < N; i++) // expect: parallel
        a[i] = i + 7;
}

static void odd_values(int back, int forth)
{
    for (unsigned i = 50; i < 60; i += back) // expect: parallel form=other
        a[i]++;
    for (unsigned i = 0; i < 60; i += forth) // expect: parallel form=for
        a[i]++;
    int many = 5, any = 0;
    for (int i = 0; i < N; i++) // expect: unknown
        if (a[i] < -1000)
            many = many || b[i];
    for (int i = 0; i < N; i++) // expect: parallel reduction(||:any)
        if (a[i] < -1000)
            any = any || b[i];
    show(many + any);
}

static void wide_steps(int back, int large)
{
    int *p = a + 2 * N;
    for (int i = 0; i < N; i += 2) // expect: parallel linear(p:-1L)
        *p-- = i;
    long k = 0;
    for (unsigned i = 0; i < N; i++) { // expect: parallel linear(k:(long)back)
        a[i] += k < 0;
        k += back;
    }
    for (int i = 0; i < N; i++) { // expect: parallel linear(k:1000000000L)
        a[i] += (int)(k >> 30);
        k += 1000000000;
    }
    for (int i = 0; i < N; i++) { // expect: parallel linear(k:((long)large*large))
        a[i] += (int)(k >> 30);
        k += (long)large * large;
    }
    for (int i = 0; i < N; i++) { // expect: not-parallel
        a[i] += (int)(k >> 30);
        k += (unsigned)back;
    }
    unsigned none = 0;
    for (int i = 0; i < N; i++) { // expect: not-parallel
        a[i] += (int)(k >> 30);
        for (int j = 0; j < (int)none - 1; j++)
            k++;
    }
    show(k + (p - a));
}

static void orders_of_another_type(void)
{
    signed char most = 0;
    for (int i = 0; i < N; i++) // expect: serial
        if ((unsigned char)bytes[i] > (unsigned char)most)
            most = bytes[i];
    unsigned char least = 0;
    for (int i = 0; i < N; i++) // expect: serial
        if (bytes[i] < (signed char)least)
            least = bytes[i];
    show(most + least);
}

static void fail_if_odd(int i)
{
    if (i % 2)
        longjmp(handler, 1);
}

static void one_handler(void)
{
    for (int i = 0; i < N; i++) // expect: renamable
        if (!setjmp(handler))
            fail_if_odd(i);
}

static void put(int *to, int at)
{
    to[at] = at;
}

static void old_and_new_pointers(void)
{
    static int *kept;
    int table[N + 1] = {0, 77};
    kept = table;
    for (int i = 0; i < N; i++) { // expect: renamable
        int *second = table + 1;
        table[0] = i;
        a[i] = table[0] + *second;
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        table[0] = i;
        a[i] += table[0];
        put(table, i + 1);
    }
    char text[32], *end = text + sizeof text;
    for (int i = 0; i < N; i++) // expect: renamable
        a[i] += snprintf(text, end - text, "%d", i);
    show(kept[9]);
}

// Clang calls its own temporaries `tmp`, and keeps no record of these declarations.
static void skipped_declarations(int choice)
{
    switch (choice) {
        int tmp;
        div_t tmp2;
    default:
        for (int i = 0; i < N; i++) { // expect: not-parallel
            tmp = b[i];
            a[i] = tmp;
        }
        for (int i = 0; i < N; i++) { // expect: serial
            if (i == 0)
                tmp2.quot = 0;
            a[i] += tmp2.quot += b[i];
        }
    }
    for (int i = 0; i < N; i++) { // expect: parallel
        int tmp = b[i];
        a[i] += ({ tmp + 1; });
    }
    show(a[9]);
}

int declared_late;

int main(void)
{
    for (int i = 0; i < N; i++)
        bytes[i] = (signed char)(5 * (b[i] = i * 37 % 23 - 5));
    dead_jumps();
    wrapping_counters(N);
    changed_start();
    odd_values(-2, 2);
    wide_steps(-3, 100000);
    orders_of_another_type();
    one_handler();
    old_and_new_pointers();
    skipped_declarations(1);
    for (int i = 0; i < N; i++) // expect: parallel reduction(+:huge) no_pragma=stack
        huge[b[i] + 5]++;
    show(huge[3]);
    return 0;
}
