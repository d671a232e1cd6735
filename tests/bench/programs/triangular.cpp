// Solves L X = B for many right-hand sides at once, with L a ragged vector of vectors, and checks
// X.
#include "common.h"

#include <cstdio>
#include <numeric>
#include <vector>

namespace
{

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

Matrix forward_substitute(const Matrix &lower, Matrix x)
{
    for (size_t i = 0; i < lower.size(); ++i) {
        for (size_t k = 0; k < i; ++k)
            for (size_t j = 0; j < x[i].size(); ++j)
                x[i][j] -= lower[i][k] * x[k][j];
        for (double &entry : x[i])
            entry /= lower[i].back();
    }
    return x;
}

Vector column(const Matrix &m, size_t j)
{
    Vector result(m.size());
    for (size_t i = 0; i < m.size(); ++i)
        result[i] = m[i][j];
    return result;
}

} // namespace

int main(int argc, char **argv)
{
    const auto n = static_cast<size_t>(size_argument(argc, argv, 1200));
    uint64_t seed = 5;
    Matrix lower(n);
    for (size_t i = 0; i < n; ++i) {
        for (size_t k = 0; k < i; ++k)
            lower[i].push_back(next_random(&seed) % 1999 / 999.0 - 1);
        lower[i].push_back(static_cast<double>(i + 1));
    }
    Matrix b(n, Vector(n));
    for (Vector &row : b)
        for (double &entry : row)
            entry = next_random(&seed) % 10;

    const Matrix x = forward_substitute(lower, b);
    const Vector last = column(x, n - 1);
    double restored = 0;
    for (const Vector &row : lower)
        restored += std::inner_product(row.begin(), row.end(), last.begin(), 0.0);
    std::printf("last solution %.8g, restored side %.3f\n",
                std::accumulate(last.begin(), last.end(), 0.0), restored);
    return 0;
}
