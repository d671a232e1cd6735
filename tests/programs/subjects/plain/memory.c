// Variables in memory, in a plain build. A comment gives a loop's verdict and its clauses.
#include <stdio.h>
#include <string.h>

enum { N = 60 };
static int a[N], b[N], *kept[N];
static long total;
static int scratch, histogram[8], other[8];
int counter;

static void fill(int *row, int value)
{
    for (int k = 0; k < 4; k++)
        row[k] = value + k;
}

static void keep(int *row, int at)
{
    kept[at] = row;
    row[0] = at;
}

static void note(int value)
{
    other[7] += value;
}

static int twice(const int *value)
{
    return 2 * *value;
}

static void globals(void)
{
    for (counter = 0; counter < N; counter++) // parallel lastprivate(counter)
        a[counter] = counter * 7 % 13;
    for (int i = 0; i < N; i++) // parallel reduction(+:total)
        total += a[i];
    for (int i = 0; i < N; i++) { // parallel lastprivate(scratch)
        scratch = a[i] + 1;
        b[i] = scratch * scratch;
    }
    for (int i = 0; i < N; i++) // parallel reduction(+:histogram)
        histogram[a[i] % 8]++;
    for (int i = 0; i < N; i++) { // serial
        other[a[i] % 4]++;
        note(i);
    }
    for (int i = 0; i < N; i++) { // serial
        total += a[i];
        b[i] += (int)total;
    }
}

static void locals(void)
{
    int work[4], lent[4], left[4], aliased[4], *alias = aliased, sum = 0;
    for (int i = 0; i < N; i++) { // parallel private(work)
        for (int k = 0; k < 4; k++)
            work[k] = a[i] + k;
        b[i] += work[0] * work[3];
    }
    for (int i = 0; i < N; i++) { // parallel private(lent)
        fill(lent, a[i]);
        b[i] += lent[1] * lent[2];
    }
    for (int i = 0; i < N; i++) { // renamable
        keep(left, i);
        b[i] += left[0];
    }
    for (int i = 0; i < N; i++) { // renamable
        aliased[0] = a[i];
        b[i] += alias[0];
    }
    for (int i = 0; i < N; i++) // parallel reduction(+:sum)
        sum += b[i];
    printf("%d %d\n", twice(&sum), kept[0][0]);
}

static void scopes(void)
{
    for (int i = 0; i < N; i++) { // parallel
        int fresh[4];
        fill(fresh, i);
        b[i] += fresh[3];
    }
    int i = 0;
    {
        int older[4];
        do { // serial
            older[0] = i ? older[0] * 3 % 11 : 1;
            b[i] += older[0];
        } while (++i < N);
    }
    for (i = 0; i < N; i++) { // serial
        static int lasting[2];
        lasting[0] = lasting[0] * 3 % 11 + 1;
        b[i] += lasting[0];
    }
}

int main(void)
{
    globals();
    locals();
    scopes();
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + b[i] + histogram[i % 8] + other[i % 8];
    printf("%u %ld %d %d\n", hash, total, scratch, counter);
}
