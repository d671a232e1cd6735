// Nests over containers and behind accessors.
#include <array>
#include <cassert>
#include <complex>
#include <cstdio>
#include <memory>
#include <vector>

namespace
{

constexpr int side = 24;

class Grid
{
  public:
    explicit Grid(size_t size) : size(size), cells(new double[size * size]())
    {
    }
    double &operator()(size_t i, size_t j)
    {
        assert(i < size && j < size);
        return cells[i * size + j];
    }
    size_t rows() const
    {
        return size;
    }

  private:
    size_t size;
    std::unique_ptr<double[]> cells;
};

struct Point {
    double x, y;
    Point operator+(const Point &other) const
    {
        return {x + other.x, y + other.y};
    }
};

using Rows = std::vector<std::vector<double>>;

void fill(Grid &grid, Rows &rows, std::vector<double> &sums)
{
    for (size_t i = 0; i < grid.rows(); i++) // expect: parallel strided
        for (size_t j = 0; j < grid.rows(); j++)
            grid(i, j) = double(i * j);
    for (size_t i = 0; i < rows.size(); i++) // expect: parallel strided
        for (size_t j = 0; j < rows[i].size(); j++)
            rows[i][j] = grid(i, i) + double(j);
    for (std::vector<double> &row : rows) // expect: parallel strided
        for (double &value : row)
            value *= 2;
    for (int j = 0; j < int(sums.size()); j++) // expect: parallel strided
        for (int i = 0; i < side; i++)
            sums[j] += rows[i][j];
}

void move(std::array<Point, side> &points, std::vector<std::complex<double>> &waves)
{
    for (int i = 0; i < side; i++) { // expect: parallel
        Point shift = {1, double(i)};
        points[i] = points[i] + shift;
    }
    for (int i = 0; i < side; i++) // expect: parallel strided
        waves[i] = waves[i] + std::complex<double>(points[i].x, points[i].y);
}

} // namespace

int main()
{
    Grid grid(side);
    Rows rows(side, std::vector<double>(side));
    std::vector<double> sums(side);
    fill(grid, rows, sums);
    rows[5].resize(3 * side);
    fill(grid, rows, sums);
    std::array<Point, side> points = {};
    std::vector<std::complex<double>> waves(side);
    move(points, waves);
    std::printf("%g %g\n", sums[7], waves[3].imag());
}
