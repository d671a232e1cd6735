// An electromagnetic pulse in a 2-D metal cavity, by finite differences on a staggered grid.
#include "common.h"

#include <cstdio>
#include <vector>

namespace
{

struct Field {
    Field(size_t nx, size_t ny) : nx(nx), ny(ny), values(nx * ny)
    {
    }
    double &operator()(size_t i, size_t j)
    {
        return values[i * ny + j];
    }

    size_t nx, ny;
    std::vector<double> values;
};

class Cavity
{
  public:
    Cavity(size_t nx, size_t ny) : ez_(nx, ny), hx_(nx, ny - 1), hy_(nx - 1, ny), speed_(nx, ny)
    {
        for (size_t i = 0; i < nx; ++i) {
            for (size_t j = 0; j < ny; ++j) {
                speed_(i, j) = i > nx / 2 ? 0.25 : 0.5;
                ez_(i, j) = static_cast<double>(i * (nx - 1 - i) * j * (ny - 1 - j) % 17) / 16;
            }
        }
    }

    void step(double source)
    {
        for (size_t i = 0; i < hx_.nx; ++i)
            for (size_t j = 0; j < hx_.ny; ++j)
                hx_(i, j) -= 0.5 * (ez_(i, j + 1) - ez_(i, j));
        for (size_t i = 0; i < hy_.nx; ++i)
            for (size_t j = 0; j < hy_.ny; ++j)
                hy_(i, j) += 0.5 * (ez_(i + 1, j) - ez_(i, j));
        for (size_t i = 1; i + 1 < ez_.nx; ++i)
            for (size_t j = 1; j + 1 < ez_.ny; ++j)
                ez_(i, j) += speed_(i, j) * (hy_(i, j) - hy_(i - 1, j) - hx_(i, j) + hx_(i, j - 1));
        ez_(ez_.nx / 3, ez_.ny / 2) += source;
    }

    double energy() const
    {
        double sum = 0;
        for (const Field *field : {&ez_, &hx_, &hy_})
            for (double value : field->values)
                sum += value * value;
        return sum / 2;
    }

  private:
    Field ez_, hx_, hy_, speed_;
};

} // namespace

int main(int argc, char **argv)
{
    const auto side = static_cast<size_t>(size_argument(argc, argv, 640));
    Cavity cavity(side, side + side / 4);
    for (size_t time = 0; time < side / 4; ++time)
        cavity.step(time < 10 ? 1.0 : 0.0);
    std::printf("energy %.8g\n", cavity.energy());
    return 0;
}
