// As task_statements.c.
#include <vector>

using Row = std::vector<int>;

static void fill(Row &row, int first)
{
    for (int &element : row)
        element = first++;
}

static Row make() { return Row(50); }

struct Halves {
    Row left = Row(50), right = Row(50);

    void independent_members()
    {
        fill(left, 1);
        fill(right, 2);
    }

    void conflicting_element()
    {
        Row guard(1);
        fill(left, right[3]);
        fill(right, 2);
    }

    void conflicting_moved()
    {
        left = make();
        fill(left, 2);
    }
};

static int two() { return 2; }

static int result_needed_by_handler(int n)
{
    int x, y = 0;
    x = two();
    try {
        if (n)
            throw n;
    } catch (int) {
        y = x;
    }
    two();
    return y;
}

int main()
{
    result_needed_by_handler(0);
    Halves halves;
    halves.independent_members();
    halves.conflicting_element();
    halves.conflicting_moved();
}
