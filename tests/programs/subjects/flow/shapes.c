/* Loops whose flow of control is hard to recover. `note` is in a file of its own. */
#include <setjmp.h>

#define SUBJECT __attribute__((noinline))

int note(int value); /* It returns its argument. */
int in_library(int n);

SUBJECT void nest(int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n + 1; j++)
            note(j);
}

SUBJECT int exits(int n, int stop, int leave)
{
    for (int i = 0; i < n; i++) {
        if (note(i) == stop)
            break;
        if (note(i) == leave)
            return note(i) + 1;
    }
    return 0;
}

SUBJECT void dispatches(int n)
{
    for (int i = 0; i < n; i++) {
        switch (note(i) % 7) {
        case 0:
            note(note(3) + i);
            break;
        case 1:
            note(i * 5);
            /* Falls through. */
        case 2:
            note(note(i) * 9);
            break;
        case 3:
            for (int j = 0; j < n; j++)
                note(j);
            break;
        case 4:
            note(note(note(i)) ^ 11);
            continue;
        case 5:
            note(i >> 1);
            break;
        }
        note(-i);
    }
}

SUBJECT void unguarded(int n)
{
    for (int i = 0; i < n; i++) {
        switch (note(i % 5)) {
        case 0:
            note(note(3) + i);
            break;
        case 1:
            note(i * 5);
            break;
        case 2:
            note(note(i) * 9);
            break;
        case 3:
            note(note(note(i)) ^ 11);
            break;
        case 4:
            note(i >> 1);
            break;
        default:
            __builtin_unreachable();
        }
    }
}

SUBJECT void computed(int n)
{
    static const void *const labels[] = {&&first, &&second, &&third};
    for (int i = 0; i < n; i++) {
        goto *labels[note(i % 3)];
    first:
        note(1);
    second:
        note(2);
    third:
        note(3);
    }
}

SUBJECT int called_last(int n)
{
    for (int i = 0; i < n; i++)
        note(i);
    return n;
}

int (*volatile last_callee)(int) = called_last;

SUBJECT int calls_last(int n)
{
    for (int i = 0; i < n; i++)
        note(i);
    return n % 2 ? called_last(n + 1) : last_callee(n + 2);
}

SUBJECT void recurses(int n, int depth)
{
    for (int i = 0; i < n; i++)
        if (note(depth))
            recurses(note(n), depth - 1);
}

__attribute__((cold, noinline)) void seldom(int i)
{
    note(i);
}

SUBJECT void has_cold_part(int n)
{
    for (int i = 0; i < n; i++) {
        if (note(i) % 4 == 3) {
            seldom(i);
            note(i + 1);
        }
        note(i);
    }
}

static jmp_buf landing;

SUBJECT void jumps_away(int n)
{
    for (int i = 0; i < n; i++)
        if (note(i) == 2)
            longjmp(landing, 1);
}

SUBJECT void is_jumped_over(int n)
{
    for (int i = 0; i < n; i++)
        jumps_away(note(i) ? n : 1);
}

SUBJECT void catches_jump(int n)
{
    if (!setjmp(landing))
        is_jumped_over(n);
    for (int i = 0; i < n; i++)
        note(i);
}

int main(void)
{
    nest(note(3));
    exits(note(5), note(9), note(9));
    exits(note(5), note(1), note(9));
    exits(note(5), note(9), note(2));
    dispatches(note(14));
    unguarded(note(11));
    computed(note(13));
    calls_last(note(3));
    calls_last(note(4));
    recurses(note(2), note(2));
    has_cold_part(note(9));
    catches_jump(note(6));
    return in_library(note(17)) != 17;
}
