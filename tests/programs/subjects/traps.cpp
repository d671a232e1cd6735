// C++ loops for which the obvious pragma would not compile, or would crash.
#include <cstdio>
#include <utility>
#include <vector>

enum Flags { Low = 1, High = 2 };

constexpr int sumBelow(int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) // expect: parallel reduction(+:sum) form=other
        sum += i;
    return sum;
}

template <bool stops> void fill(std::vector<int> &values)
{
    for (int i = 0; i < 8; i++) { // expect: parallel form=other
        if constexpr (stops)
            return;
        values[i] = i;
    }
}

void throughAnonymousUnion(std::vector<int> &values)
{
    union {
        int total;
        float other;
    };
    for (int i = 0; i < 8; i++) { // expect: serial
        if (i == 0)
            total = 0;
        values[i] = total += values[i];
    }
}

int main(int argc, char **)
{
    std::vector<int> values(8);
    fill<false>(values);
    throughAnonymousUnion(values);
    auto [scale, offset] = std::pair(2, 3);
    for (int i = 0; i < 8; i++) // expect: parallel form=other
        values[i] = scale * values[i] + offset;
    Flags seen = Low;
    for (int i = 0; i < 8; i++) // expect: not-parallel
        seen = Flags(seen | (values[i] & High));
    auto at = values.begin();
    for (at = values.begin(); at != values.end(); ++at) // expect: not-parallel
        ++*at;
    std::printf("%d %d %d\n", sumBelow(argc + 8), seen, int(at - values.begin()));
}
