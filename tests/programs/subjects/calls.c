// Calls that the tracer sees into, models, or cannot see.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { N = 32 };
static int a[N + 16];

static int twice(int x)
{
    return 2 * x;
}

__attribute__((const)) int halved(int x)
{
    for (int i = 0; i < 2; i++) // expect: serial invocations=32 iterations=64
        x = x * 3 / 4;
    return x;
}

static void apply_traced(int (*function)(int))
{
    for (int i = 0; i < N; i++) // expect: parallel
        a[i] = function(a[i] + i);
}

static void apply_either(int (*function)(int))
{
    for (int i = 0; i < N; i++) // expect: unknown untraced=function
        a[i] += function(-1);
}

static void vectors(void)
{
#ifdef __SSE2__
    __m128i first_byte = _mm_cvtsi32_si128(0x80), fifth_too = _mm_set_epi32(0, 0, 0x80, 0x80);
    for (int i = 0; i < N; i += 4) // expect: parallel
        _mm_storeu_si128((__m128i *)&a[i], _mm_slli_epi32(_mm_loadu_si128((__m128i *)&a[i]), 1));
    for (int i = 0; i < N; i += 3) // expect: serial
        _mm_storeu_si128((__m128i *)&a[i], _mm_slli_epi32(_mm_loadu_si128((__m128i *)&a[i]), 1));
    for (int i = 0; i < N; i++) // expect: parallel
        _mm_maskmoveu_si128(_mm_set1_epi32(i), first_byte, (char *)&a[i]);
    for (int i = 0; i < N; i++) // expect: renamable
        _mm_maskmoveu_si128(_mm_set1_epi32(i), fifth_too, (char *)&a[i]);
#endif
}

static void read_unseen(void)
{
    char last[2];
    for (int i = 0; i < N; i++) { // expect: parallel lastprivate(last)
        last[0] = (char)('A' + i);
        last[1] = '\n';
        a[i] += last[0];
    }
    writev(STDOUT_FILENO, &(struct iovec){last, sizeof last}, 1);
}

int main(void)
{
    apply_traced(twice);
    apply_traced(halved);
    apply_either(twice);
    apply_either(isatty);
    for (int i = 0; i < N; i++) // expect: parallel
        a[i] += (int)(sqrt(i) + sin(i)) + abs(-i) + !!isalpha(i);
    for (int i = 0; i < N; i++) // expect: unknown untraced=getpagesize
        a[i] += getpagesize() > 0;
    for (int i = 0; i < N; i++) // expect: parallel
        if (a[i] == -77)
            a[i] = isatty(0);
    for (int i = 0; i < N; i++) // expect: unknown untraced
        __asm__ volatile("nop");
    for (int i = 0; i < N; i++) // expect: parallel
        __asm__ volatile("" ::: "memory");
    for (int i = 0; i < N; i++) // expect: parallel
        __asm__ volatile(".p2align 4");
    for (int i = 0; i < N; i++) // expect: serial hidden-state=rand
        a[i] += rand() % 2;
    vectors();
    read_unseen();
    for (int i = 0; i < N; i++) // expect: serial ordered-io=printf
        printf("%d\n", a[i]);
    return 0;
}
