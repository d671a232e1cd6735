// Every way in which a loop can use a scalar, and near misses of each.
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { N = 64 };
static int a[N], out[8 * N];
static short small[N];
static long large[N];
static float real[N];

#define MAX(x, y) ((x) > (y) ? (x) : (y))

static void reductions(void)
{
    int down = 0, chosen = 0, nested = 0, count = 0, most = 0, any = 0, all = 1;
    unsigned char narrow = 0;
    short least = 99, peak = 0;
    bool found = false, seen = false;
    float sum = 0, top = 0, low = 9;
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:down) reduction(+:narrow) reduction(+:count)
        down = down - a[i] + 2;
        narrow += a[i];
        count++;
    }
    for (int i = 0; i < N; i++) // expect: parallel reduction(+:chosen)
        chosen = a[i] > 5 ? chosen + a[i] : chosen;
    for (int i = 0; i < N; i++) // expect: parallel reduction(+:nested)
        for (int j = 0; j < i; j++) // expect: parallel reduction(+:nested)
            nested += a[j] * i;
    for (int i = 0; i < N; i++) { // expect: parallel reduction(max:most) reduction(max:peak) reduction(min:least)
        most = MAX(most, a[i]);
        peak = MAX(small[i], peak);
        if (least >= small[i])
            least = small[i];
    }
    for (int i = 0; i < N; i++) { // expect: parallel reduction(+:sum) reduction(max:top) reduction(min:low)
        sum += real[i] * real[i];
        if (fabsf(real[i]) > top)
            top = fabsf(real[i]);
        low = fminf(real[i], low);
    }
    for (int i = 0; i < N; i++) { // expect: parallel reduction(||:any) reduction(&&:all) reduction(||:found) reduction(|:seen)
        any = a[i] == 7 || any;
        all = all && a[i] >= 0 && small[i] < 100;
        found = found || a[i] == 3;
        seen |= a[i] == 4;
    }
    printf("%d %d %d %d %d %d %d %d %d %d %d %d %g %g %g\n", down, narrow, count, chosen, nested,
           most, peak, least, any, all, found, seen, sum, top, low);
}

static void near_misses(void)
{
    int v = 1, at = 0;
    bool flag = false;
    for (int i = 0; i < N; i++) // expect: serial
        v = a[i] - v;
    for (int i = 0; i < N; i++) // expect: serial
        v += real[i];
    for (int i = 0; i < N; i++) // expect: serial
        v = (char)v + a[i];
    for (int i = 0; i < N; i++) // expect: serial
        v = (unsigned char)(v + a[i]);
    for (int i = 0; i < N; i++) // expect: serial
        out[i] = v += a[i];
    for (int i = 0; i < 8; i++) // expect: serial
        v = v + v;
    for (int i = 0; i < N; i++) // expect: serial
        v = a[i] > 9 ? v + 1 : 0;
    for (int i = 0; i < N; i++) // expect: serial
        v = a[i] > 9 ? v + 1 : v ^ 5;
    for (int i = 0; i < N; i++) // expect: serial
        if (a[i] > v) {
            v = a[i];
            at = i;
        }
    for (int i = 0; i < N; i++) // expect: serial
        if (a[i] < v)
            v = a[i] + 1;
    for (int i = 0; i < N; i++) // expect: serial
        if (a[i] > v)
            v = a[i];
        else
            out[i] = 1;
    for (int i = 0; i < N; i++) // expect: serial
        if (large[i] > v)
            v = large[i];
    for (int i = 0; i < N; i++) // expect: serial
        if ((unsigned)a[i] > v)
            v = a[i];
    for (int i = 0; i < N; i++) // expect: serial
        v = a[i] > v ? a[N - 1 - i] : v;
    for (int i = 0; i < N; i++) // expect: serial
        v = v && out[i]++;
    for (int i = 0; i < N; i++) // expect: serial
        v = (a[i] > 3 || v) && a[i] != 9;
    for (int i = 0; i < N; i++) // expect: serial
        v = !v || a[i] > 3;
    for (int i = 0; i < N; i++) // expect: serial
        v = (v && a[i] > 3) + 1;
    for (int i = 0; i < N; i++) // expect: serial
        flag ^= a[i];
    for (int i = 0; i < N; i++) // expect: serial
        flag = flag + a[i] - 1;
    printf("%d %d %d\n", v, at, flag);
}

static void inductions(int step, unsigned back)
{
    int k = 0, *p = out;
    float x = 0;
    for (int i = 0; i < N; i++) { // expect: parallel linear(k:3) linear(p:2L)
        *p++ = k++;
        *p++ = i;
        k += 2;
    }
    for (int i = 0; i < N; i++) { // expect: parallel linear(k:step)
        out[i] += k;
        k += step;
    }
    for (int i = 0; i < N; i++) { // expect: parallel linear(p:-(long)back)
        p -= back;
        *p += i;
    }
    for (int i = 0; i < N; i++) { // expect: parallel linear(k:-1)
        if (a[i] > 4)
            out[i] += k--;
        else
            k -= 1;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        out[i] += k;
        k += i;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        if (a[i] == 3)
            continue;
        out[i] += k++;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        int local[1] = {a[i]};
        out[i] += k;
        k += local[0];
    }
    for (int i = 0; i < N; i++) { // expect: serial
        real[i] = x;
        x += 0.1f;
    }
    printf("%d %d\n", k, (int)(p - out));
}

static void temporaries(void)
{
    int t, j, last = 0;
    struct { int x, y; } pair = {0, 0};
    for (int i = 0; i < N; i++) { // expect: parallel private(t) private(j)
        if (a[i] > 3) {
            t = a[i];
            for (j = 0; j < 2; j++)
                out[2 * i + j] += t;
        }
    }
    for (int i = 0; i < N; i++) // expect: renamable
        if (a[i] > 3)
            last = i;
    for (int r = 0; r < 3; r++) { // expect: serial
        out[r] += last;
        for (int i = 0; i < N; i++) // expect: parallel lastprivate(last)
            last = a[i] + r;
    }
    for (int i = 0; i < N; i++) { // expect: serial
        pair.x = pair.y;
        pair.y = a[i];
    }
    printf("%d\n", pair.x);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        large[i] = small[i] = a[i] = i * 37 % 23;
        real[i] = a[i] - 11.5f;
    }
    reductions();
    near_misses();
    inductions(5, 2);
    temporaries();
    unsigned h = 0;
    for (int i = 0; i < 8 * N; i++)
        h = h * 31 + out[i];
    printf("%u\n", h);
    return 0;
}
