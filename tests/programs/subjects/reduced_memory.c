// Reductions on variables in memory, and accumulations that no clause covers.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 96, W = 8 };
struct totals {
    unsigned sum, count;
};

static int in[N];
static unsigned out[N], total, bins[W], grid[W][W], watched_bins[W];
static unsigned *global_pointer = bins;
static double weight;
int highest;

static void add(unsigned *target, unsigned value) { *target += value; }
static void add_to_both(struct totals *t, unsigned value) { t->sum += value, t->count++; }
static void scale(unsigned *target) { *target *= 3; }
static unsigned look(const unsigned *source) { return *source; }
static void add_to_total(unsigned value) { total += value; }
static void mark_last_bin(int i) { watched_bins[W - 1] = i; }

static void lower(int *least, int value)
{
    if (value < *least)
        *least = value;
}

static void reset_at(unsigned *target, int i)
{
    if (i == N / 2)
        *target = 0;
}

static void scalars(void)
{
    for (int i = 0; i < N; i++) { // expect: parallel reduction(max:highest) reduction(+:total) reduction(+:weight)
        total = total - in[i] + 1;
        weight += in[i] * 0.25;
        highest = in[i] > highest ? in[i] : highest;
    }
    int least = -1000;
    for (int i = 0; i < N; i++) // expect: parallel reduction(min:least)
        lower(&least, in[i]);
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        add_to_total(in[i]);
    for (int i = 0; i < N; i++) { // expect: serial remedy=atomic
        total += i;
        add_to_total(in[i]);
    }
    // The order is that of unsigned numbers, which `max` on an int would not keep.
    for (int i = 0; i < N; i++) { // expect: serial
        unsigned candidate = in[i];
        if (candidate > highest)
            highest = candidate;
    }
    out[0] += least;
}

static void spoiled(void)
{
    unsigned read = 0, reset = 0, mixed = 1, early = 0, *alias = &early;
    struct totals totals = {0, 0};
    for (int i = 0; i < N; i++) { // expect: serial
        add(&read, in[i]);
        out[i] += look(&read);
    }
    for (int i = 0; i < N; i++) { // expect: serial
        add(&reset, in[i]);
        reset_at(&reset, i);
    }
    for (int i = 0; i < N; i++) { // expect: serial
        add(&mixed, in[i]);
        scale(&mixed);
    }
    for (int i = 0; i < N; i++) { // expect: serial remedy=atomic
        early += i;
        *alias += in[i];
    }
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        add_to_both(&totals, in[i]);
    for (int i = 0; i < N; i++) // expect: serial
        out[i] += total += in[i];
    out[1] += read + reset + mixed + early + totals.sum + totals.count;
}

static void pointees(unsigned *sum, unsigned (*rows)[W], unsigned *same, int n)
{
    for (int i = 0; i < N; i++) // expect: parallel reduction(^:sum[0:1])
        *sum ^= in[i];
    for (int r = 0; r < n; r++) // expect: parallel
        for (int i = 0; i < N; i++) // expect: parallel reduction(+:sum[r+1:1]) reduction(+:rows[r][2:1])
        {
            sum[r + 1] = sum[r + 1] + in[i];
            rows[r][2] += i;
        }
    for (int i = 0; i < N; i++) { // expect: serial
        *sum += in[i];
        out[i] += *same;
    }
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        *sum += in[i] + sum[1];
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        sum[i % W] += in[i];
}

static void sections(unsigned *p, unsigned *optional, bool wanted)
{
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:p[1:2])
        p[1] += in[i];
        p[2] += in[i] * in[i];
    }
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:p[0:8])
        unsigned bin = (unsigned)in[i] % W;
        p[bin]++;
    }
    // Nothing shows that the array is as long as the mask allows.
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        p[i % 4 & 63]++;
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        if (wanted)
            *optional += in[i];
}

static void add_in_steps(unsigned *target, unsigned value)
{
    unsigned old = *target;
    *target = old + value;
}

static void raise_to(double *top, double value) { *top = value > *top ? value : *top; }

static void through_temporaries(void)
{
    unsigned in_memory = 0, in_register = 0, shown = 0;
    double top = 0;
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:in_memory) reduction(^:in_register) reduction(max:top)
        add_in_steps(&in_memory, in[i]);
        unsigned next = in_register ^ in[i];
        in_register = next;
        raise_to(&top, in[i]);
    }
    for (int i = 0; i < N; i++) { // expect: serial
        unsigned next = shown + in[i];
        shown = next;
        out[i] += next;
    }
    out[2] += in_memory + in_register + (unsigned)top;
}

static void arrays(int n)
{
    unsigned local[W] = {0}, sized[n], flags[W] = {5, 5, 5, 5, 5, 5, 5, 5};
    for (int k = 0; k < n; k++)
        sized[k] = k;
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:bins) reduction(|:grid) reduction(+:local) reduction(+:sized)
        bins[i % W] += in[i];
        grid[i % 3][i % W] |= in[i];
        add(&local[i % 5], i);
        sized[i % n]--;
    }
    for (int i = 0; i < W; i++) // expect: parallel
        for (int j = 0; j < W; j++) // expect: parallel
            for (int k = 0; k < N; k++) // expect: parallel reduction(+:grid)
                grid[i][j] += in[k] * j;
    for (int i = 0; i < N; i++) // expect: parallel reduction(+:local[n-1:1])
        local[n - 1] += in[i];
    for (int i = 0; i < N; i++) // expect: serial remedy=atomic
        *global_pointer += in[i];
    for (int i = 0; i < N; i++) { // expect: serial
        watched_bins[i % 4]++;
        if (i == 7)
            mark_last_bin(i);
    }
    // Combining would turn the untouched fives into ones.
    for (int i = 0; i < N; i++) // expect: serial
        flags[i % 2] = flags[i % 2] && in[i] != 3;
    for (int k = 0; k < W; k++)
        out[k] += local[k] + sized[k % n] + bins[k] + grid[k][k] + grid[1][k] + flags[k] + watched_bins[k];
}

static void running_totals(void)
{
    unsigned sum = 0, fed_back = 1, used = 0;
    for (int i = 0; i < N; i++) { // expect: serial remedy=scan
        sum += in[i];
        out[i] += sum;
    }
    for (int i = 0; i < N; i++) // expect: serial remedy=scan
        if (in[i] > 0)
            out[used++] = i;
    for (int i = 0; i < N; i++) { // expect: serial no-remedy=scan
        unsigned half = fed_back / 2;
        fed_back += half + i;
    }
    out[0] += fed_back;
}

static unsigned lurking, latest, aliased;
static unsigned *alias = &aliased;
static unsigned get_lurking(void) { return lurking; }
static void set_latest(void) { latest = 7; }

// The other access comes only in invocations that never assign the variable.
static void in_turns(int turn, unsigned *sum, unsigned *same)
{
    for (int i = 0; i < N; i++) { // expect: serial
        if (turn)
            out[i] = get_lurking();
        else
            lurking += i;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        if (!turn)
            latest += i;
        else if (i == 5)
            set_latest();
    }
    for (int i = 0; i < N; i++) { // expect: serial
        if (turn)
            out[i] = *alias;
        else
            aliased += i;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        if (i < turn * N)
            out[i] = look(same);
        else
            *sum += i;
    }
    for (int i = 0; i < N; i++) // expect: parallel reduction(+:total)
        if (turn && look(same + 1) != 12345)
            total += i;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        in[i] = i * 37 % 101 - 40;
    unsigned *heap = calloc(W, sizeof *heap);
    scalars();
    spoiled();
    pointees(heap, grid, heap, 4);
    sections(heap, heap + 3, true);
    sections(heap, NULL, false);
    through_temporaries();
    arrays(5);
    running_totals();
    in_turns(0, heap, heap);
    in_turns(1, heap, heap);
    unsigned hash = total + highest;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + out[i] + heap[i % W];
    printf("%u %.2f\n", hash, weight);
    free(heap);
    return 0;
}
