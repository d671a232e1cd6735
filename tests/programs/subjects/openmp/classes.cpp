// As pragmas.c, for what only C++ has.
#include <algorithm>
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

// The call's write of the shared array is traced under the name of its first argument.
static void copy_from_own_buffer(double *shared)
{
#pragma omp parallel
    {
        double *own = new double[8]();
        // expect undecided each thread may have its own
#pragma omp for
        for (int i = 0; i < 16; i++)
            std::partial_sort_copy(own, own + 8, shared, shared + 8);
        delete[] own;
    }
}

int main()
{
    Solver solver;
    solver.run();
    copy_from_own_buffer(solver.values);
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
    std::vector<int> list(16), scratch;
    // expect confirmed
#pragma omp parallel for
    for (auto item = list.begin(); item < list.end(); ++item)
        *item += 1;
    // expect undecided each thread
#pragma omp parallel for private(scratch)
    for (int i = 0; i < 16; i++) {
        scratch.assign(2, i);
        integers[i] += scratch[1];
    }
    // expect refuted `list`
#pragma omp parallel for
    for (int i = 0; i < 16; i++)
        list.push_back(i);
    std::printf("%g %d %g\n", total(solver.values, 16), total(integers, 16), solver.temporary);
}
