// Each function has a line marked "first" and one marked "second". Its name starts with how their
// accesses to memory depend on each other: apart, may, sure, or across two calls.
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef volatile int word;
struct pair { word a, b; };
struct rows { word count, a[4], b[4], last[1]; };
union both { volatile long wide; word narrow[2]; };
word g, h, table[64];
struct pair record, records[64];
struct rows rows;
union both both;
void unknown(void);
void keep(word *);
word *any(void);

int apart_locals(void)
{
    word x, y = 0;
    x = 1; // first
    return y; // second
}

int apart_globals(void)
{
    g = 1; // first
    return h; // second
}

int apart_fields(void)
{
    record.a = 1; // first
    return record.b; // second
}

int apart_fields_of_an_argument(struct pair *p)
{
    p->a = 1; // first
    return p->b; // second
}

int apart_fields_through_a_variable(void)
{
    struct pair *p = (struct pair *)any();
    p->a = 1; // first
    return p->b; // second
}

int apart_fields_of_elements(int i, int j)
{
    records[i].a = 1; // first
    return records[j].b; // second
}

int apart_arrays_in_a_struct(int i, int j)
{
    rows.a[i] = 1; // first
    return rows.b[j]; // second
}

int apart_halves_of_a_union(void)
{
    both.narrow[0] = 1; // first
    return both.narrow[1]; // second
}

int apart_allocations(int i, int j)
{
    word *p = malloc(64), *q = malloc(64);
    keep(p), keep(q);
    p[i] = 1; // first
    return q[j]; // second
}

int apart_local_and_call(void)
{
    word x = 0;
    unknown(); // first
    return x; // second
}

int apart_local_and_pointer(void)
{
    word x = 0, *p = any();
    *p = 1; // first
    return x; // second
}

int apart_escaped_local_and_argument(word *p)
{
    word x;
    keep(&x);
    *p = 1; // first
    return x; // second
}

int apart_global_and_strlen(const char *text)
{
    char copy[64];
    memcpy(copy, text, sizeof copy);
    g = 1; // first
    return (int)strlen(copy); // second
}

int apart_walking_pointer(int n)
{
    for (word *p = table; p < table + n; p++)
        *p = 1; // first
    return g; // second
}

void apart_branches(int n)
{
    if (n)
        g = 1; // first
    else
        h = g; // second
}

int sure_global(void)
{
    g = 1; // first
    return g; // second
}

int sure_overlapping_widths(void)
{
    both.wide = 1; // first
    return both.narrow[1]; // second
}

int sure_through_a_variable(void)
{
    word x, *p = &x;
    *p = 1; // first
    return x; // second
}

int sure_atomic(int *p)
{
    __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); // first
    return *(word *)p; // second
}

int sure_copy(char *p, const char *q)
{
    memcpy(p, q, 400); // first
    return *(volatile char *)(p + 399); // second
}

void sure_by_a_back_edge(int n)
{
    while (n--) {
        if (h)
            table[0] = g; // second
        else
            g = 1; // first
    }
}

int sure_by_longjmp(jmp_buf place)
{
    word x = 0;
    if (setjmp(place))
        return x; // second
    x = 1; // first
    unknown();
    return 0;
}

int may_arguments(word *p, word *q)
{
    *p = 1; // first
    return *q; // second
}

int may_whatever_the_types(volatile float *p)
{
    *p = 1; // first
    return g; // second
}

int may_elements(int i)
{
    table[i] = 1; // first
    return table[3]; // second
}

int may_last_array_grows(struct rows *p, int i)
{
    p->last[i] = 1; // first
    return *(word *)(p + 1); // second
}

int may_either_local(int n)
{
    word x = 0, y = 0, *p = n ? &x : &y;
    *p = 1; // first
    return x; // second
}

int may_escaped_local_and_call(void)
{
    word x;
    keep(&x);
    unknown(); // first
    return x; // second
}

int may_through_an_integer(uintptr_t mask)
{
    word x = 0;
    *(word *)((uintptr_t)&x ^ mask) = 1; // first
    return x; // second
}

void may_moving_pointer(int n)
{
    while (n--) {
        word *p = any();
        p[0] = 1; // first
        p[1] = 2; // second
    }
}

void may_output(void)
{
    puts("a"); // first
    puts("b"); // second
}

int may_variable_arguments(word *p, ...)
{
    va_list list;
    va_start(list, p);
    *p = 1; // first
    int result = *va_arg(list, word *); // second
    va_end(list);
    return result;
}

__attribute__((noinline)) void across_calls(int n)
{
    if (n)
        g = 1; // first
    else
        h = g; // second
}

struct padded { int size; word data[1]; } __attribute__((aligned(16)));

int may_padded_last_array_grows(struct padded *p, int i)
{
    p->data[i] = 1; // first
    return *(word *)(p + 1); // second
}

struct named { char name[8]; word value; };

int may_bytes_of_a_struct(struct named *p, int i)
{
    ((volatile char *)p)[i] = 1; // first
    return p->value; // second
}

int may_allocation_and_errno(size_t size)
{
    word *p = malloc(size); // first
    int error = *(word *)&errno; // second
    keep(p);
    return error;
}

word partly[100] = {1, 2, 3, 4, 5, 6, 7, 8};

int may_array_initialized_in_part(int i)
{
    word *p = partly;
    p[i] = 1; // first
    return partly[50]; // second
}

__attribute__((noinline)) int across_elements(word *p)
{
    p[1] = 1; // first
    return p[0]; // second
}

__attribute__((noinline)) int across_structs(struct pair *p)
{
    p[1].b = 1; // first
    return p->b; // second
}

__attribute__((noinline)) int apart_fields_in_every_call(struct pair *p)
{
    p->a = 1; // first
    return p->b; // second
}

void call_twice(void)
{
    for (int i = 0; i < h; i++)
        g = across_elements(table + i) + across_structs(records + i) +
            apart_fields_in_every_call(records + i);
    across_calls(1);
    across_calls(0);
}
