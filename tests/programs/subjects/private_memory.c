// Variables in memory that a thread may have its own copy of, and those that only seem so.
#include <stdio.h>
#include <string.h>

enum { N = 64, W = 6 };
struct pair {
    unsigned low, high;
};

static unsigned out[N], shared_temp, dead_temp, seen_by_callee, static_work[W], *remembered;
static unsigned handed_over[W], aliased_static[W];
unsigned exported;
int counter, inner_counter, position;

static void set(unsigned *target, unsigned value) { *target = value; }
static void set_int(int *target, int value) { *target = value; }
static int get(const int *source) { return *source; }
static void remember(unsigned *p) { remembered = p; }
static unsigned peek(void) { return seen_by_callee; }
static int peek_counter(void) { return counter; }

static void fill(unsigned *p, int n, unsigned seed)
{
    for (int k = 0; k < n; k++)
        p[k] = seed * 3 + k;
}

static unsigned digest(const unsigned *p, int n)
{
    unsigned v = 0;
    for (int k = 0; k < n; k++)
        v = v * 7 + p[k];
    return v;
}

static void statics(void)
{
    for (int i = 0; i < N; i++) { // expect: parallel private(dead_temp)
        if (i % 3) {
            dead_temp = out[i] + i;
            out[i] = dead_temp * dead_temp;
        }
    }
    for (int i = 0; i < N; i++) { // expect: parallel lastprivate(exported)
        exported = out[i] + 1;
        out[i] = exported * 3;
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        if (i % 5 == 1)
            shared_temp = out[i];
    }
    for (int i = 0; i < N; i++) { // expect: renamable remedy=threadprivate
        seen_by_callee = out[i];
        out[i] = peek() + 1;
    }
    for (int i = 0; i < N; i++) { // expect: parallel private(static_work)
        fill(static_work, W, out[i]);
        out[i] = digest(static_work, W);
    }
    for (int i = 0; i < N; i++) { // expect: renamable remedy=threadprivate
        static unsigned out_of_scope;
        out_of_scope = out[i];
        out[i] += out_of_scope / 2;
    }
}

static unsigned digest_handed_over(void) { return digest(handed_over, W); }

static void through_both_names(const unsigned *alias)
{
    for (int i = 0; i < N; i++) { // expect: renamable
        fill(aliased_static, W, out[i]);
        out[i] = digest(alias, W);
    }
}

static void aliases(void)
{
    unsigned kept, held[W], *holder = held + 1, fresh[W], left_behind, *last = NULL, *p;
    remember(&kept);
    for (int i = 0; i < N; i++) { // expect: renamable
        set(&kept, out[i]);
        out[i] = *remembered + 2;
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        fill(held, W, out[i]);
        out[i] = *holder;
    }
    for (int i = 0; i < N; i++) { // expect: parallel private(fresh) private(p)
        p = fresh + i % 2;
        fill(fresh, W, out[i]);
        out[i] = p[2];
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        last = &left_behind;
        *last = out[i];
    }
    out[0] += *last;
    for (int i = 0; i < N; i++) { // expect: renamable
        fill(handed_over, W, out[i]);
        out[i] = digest_handed_over();
    }
    through_both_names(aliased_static);
}

static void partial_and_live(int n)
{
    unsigned whole[W], part[W] = {9, 8, 7, 6, 5, 4}, moving[W] = {0}, sometimes = 5, sized[n];
    struct pair pair;
    char text[16];
    for (int i = 0; i < N; i++) { // expect: parallel lastprivate(whole)
        fill(whole, W, out[i]);
        out[i] = whole[i % W];
    }
    for (int i = 0; i < N; i++) { // expect: parallel firstprivate(part) lastprivate(part)
        fill(part, 2, out[i]);
        out[i] = digest(part, W);
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        moving[i % W] = out[i];
        out[i] += moving[i % W];
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        if (i < N - 1)
            set(&sometimes, out[i]);
    }
    for (int i = 0; i < N; i++) { // expect: parallel private(pair) private(sized) private(text)
        pair = (struct pair){out[i], i};
        fill(sized, 1 + i % n, pair.low);
        snprintf(text, sizeof text, "%u", sized[i % n] + pair.high);
        out[i] += strlen(text);
    }
    out[1] += digest(whole, W) + digest(part, W) + digest(moving, W) + sometimes;
}

static void next_invocation_reads_it(void)
{
    unsigned carry[2] = {1, 2};
    for (int round = 0; round < 3; round++) { // expect: serial
        out[round] += carry[1];
        for (int i = 0; i < N; i++) { // expect: parallel lastprivate(carry)
            fill(carry, 2, out[i]);
            out[i] = carry[0] ^ carry[1];
        }
    }
}

// Only the first iteration reads the old value, and only the second call skips the write.
static void depends_on_the_order(int n)
{
    unsigned old = 7, skipped = 8, partly[2] = {1, 2};
    for (int i = 0; i < N; i++) { // expect: renamable
        out[i] += i ? 0 : old;
        set(&old, i);
    }
    for (int i = 0; i < N; i++) { // expect: renamable
        out[i] += partly[i > 0];
        partly[0] = i;
    }
    for (int i = 0; i < n; i++) // expect: renamable
        if (n > 1)
            set(&skipped, i);
    out[2] += skipped;
}

static void counters(void)
{
    int i, bound = N, step, k = 0;
    for (counter = 0; counter < N; counter++) // expect: parallel lastprivate(counter) lastprivate(inner_counter)
        for (inner_counter = 0; inner_counter < 3; inner_counter++)
            out[counter] = out[counter] * 3 + inner_counter;
    for (counter = 0; counter < N; counter++) // expect: serial
        out[counter] += peek_counter();
    for (i = 0; i < N; i++) // expect: parallel
        out[i] += get(&i);
    for (i = 0; i < N; i++) { // expect: serial
        out[i]++;
        set_int(&i, i + i % 2);
    }
    for (int j = 0; j < N / 2; j++) { // expect: parallel linear(position:2)
        out[position] += j;
        position += 2;
    }
    for (int j = 0; j < bound; j++) // expect: renamable
        set_int(&bound, N - j);
    for (int j = 0; j < N / 4; j++) { // expect: renamable
        set_int(&step, 1 + j % 3);
        out[k] += j;
        k += step;
    }
}

static void steps_in_inner_loops(int width)
{
    int k = 0;
    unsigned *cursor = out;
    for (int i = 0; i < 8; i++) { // expect: parallel linear(k:7)
        for (int j = 3; j >= 1; j--)
            for (int m = 0; m < 2; m++)
                out[k++] += i * j + m;
        k++;
    }
    for (int i = 0; i < 8; i++) // expect: parallel linear(cursor:((long)width>0?(long)width:0))
        for (int j = 0; j < width; j++)
            *cursor++ += i - j;
    for (int i = 0; i < 8; i++) // expect: serial
        for (int j = 0; j < i; j++)
            out[--k] += j;
    out[3] += k + (cursor - out);
}

// The inner call gets the outer call's `own`, which a clause on its `own` would not reach.
static void recurse(unsigned *outer)
{
    unsigned own[W];
    if (!outer)
        return recurse(own);
    for (int i = 0; i < N; i++) { // expect: renamable
        fill(own, W, out[i]);
        fill(outer, W, digest(own, W));
        out[i] = digest(outer, W);
    }
}

static void descend(unsigned *slice, int depth)
{
    static unsigned level_temp;
    for (int i = 0; i < 2; i++) { // expect: renamable
        level_temp = slice[i << depth] + 1;
        if (depth)
            descend(slice + (i << depth), depth - 1);
        slice[i << depth] += level_temp;
    }
}

int main(void)
{
    statics();
    aliases();
    partial_and_live(4);
    next_invocation_reads_it();
    depends_on_the_order(N);
    depends_on_the_order(1);
    counters();
    steps_in_inner_loops(5);
    steps_in_inner_loops(-2);
    recurse(NULL);
    descend(out, 3);
    printf("%u %u %u %d %d %d\n", digest(out, N), exported, shared_temp, counter, inner_counter, position);
    return 0;
}
