// As pragmas.c, for what only C++ has.
#include <cstdio>
#include <vector>

struct Buffer {
    double items[4] = {1, 2, 3, 4};
    Buffer() = default;
    Buffer(const Buffer &other)
    {
        items[0] = other.items[0] + 100;
    }
};

template <typename T> T total(const T *values, int count)
{
    T sum = 0;
    // expect confirmed
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

struct Solver {
    double values[16] = {};
    double temporary = 7;

    void run()
    {
        // expect confirmed
#pragma omp parallel for private(temporary)
        for (int i = 0; i < 16; i++) {
            temporary = i;
            values[i] = temporary;
        }
        // expect confirmed
#pragma omp parallel for
        for (double &value : values)
            value *= 2;
    }
};

int main()
{
    Solver solver;
    solver.run();
    Buffer buffer;
    int integers[16];
    double scale = 3;
    // expect confirmed
#pragma omp parallel for firstprivate(buffer, scale)
    for (int i = 0; i < 16; i++) {
        auto scaled = [&](double x) { return x * scale + buffer.items[0]; };
        integers[i] = static_cast<int>(scaled(solver.values[i]));
    }
    auto shift = [&] {
    // expect refuted reads
#pragma omp parallel for
        for (int i = 1; i < 16; i++)
            integers[i] += integers[i - 1];
    };
    shift();
    std::vector<int> list(16);
    // expect confirmed
#pragma omp parallel for
    for (auto item = list.begin(); item < list.end(); ++item)
        *item += 1;
    // expect undecided each thread
#pragma omp parallel for private(list)
    for (int i = 0; i < 16; i++) {
        list.assign(2, i);
        integers[i] += list[1];
    }
    // expect refuted `list`
#pragma omp parallel for
    for (int i = 0; i < 16; i++)
        list.push_back(i);
    std::printf("%g %d %g\n", total(solver.values, 16), total(integers, 16), solver.temporary);
}
