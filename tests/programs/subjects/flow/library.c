/* Calls that the compiler of the other subjects cannot see into. */
static volatile int noted;

int note(int value);
int in_library(int n);

__attribute__((noinline)) int note(int value)
{
    noted = value;
    return value;
}

int in_library(int n)
{
    for (int i = 0; i < n; i++)
        noted = i;
    return n;
}
