// Exceptions that leave loops, and that loops catch.
#define SUBJECT extern "C" __attribute__((noinline))

extern "C" int note(int value);

struct Guard {
    ~Guard()
    {
        note(0);
    }
};

SUBJECT void throws(int n, int at)
{
    for (int i = 0; i < n; i++)
        if (note(i) == at)
            throw i;
}

SUBJECT void cleans_up(int n, int at)
{
    for (int i = 0; i < n; i++) {
        Guard guard;
        throws(n, note(i) ? at : n);
    }
}

SUBJECT void catches(int n)
{
    for (int i = 0; i < n; i++) {
        try {
            cleans_up(note(3), note(i));
        } catch (int) {
            note(i);
        }
    }
}

int main()
{
    catches(note(4));
}
