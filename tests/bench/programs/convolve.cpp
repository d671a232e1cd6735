// Blurs an image with a 5x5 window and sharpens it with a 3x3 one, several times over.
#include "common.h"

#include <cstdio>
#include <vector>

namespace
{

class Image
{
  public:
    Image(int width, int height)
        : width_(width), height_(height), pixels_(static_cast<size_t>(width) * height)
    {
    }

    int width() const
    {
        return width_;
    }
    int height() const
    {
        return height_;
    }
    float &at(int x, int y)
    {
        return pixels_[y * width_ + x];
    }
    float at(int x, int y) const
    {
        return pixels_[y * width_ + x];
    }

    double brightness() const
    {
        double sum = 0;
        for (float pixel : pixels_)
            sum += pixel;
        return sum / static_cast<double>(pixels_.size());
    }

  private:
    int width_;
    int height_;
    std::vector<float> pixels_;
};

template <int Side> void convolve(const Image &in, const float (&window)[Side][Side], Image &out)
{
    const int radius = Side / 2;
    for (int y = radius; y < in.height() - radius; y++) {
        for (int x = radius; x < in.width() - radius; x++) {
            float sum = 0;
            for (int dy = 0; dy < Side; dy++)
                for (int dx = 0; dx < Side; dx++)
                    sum += window[dy][dx] * in.at(x + dx - radius, y + dy - radius);
            out.at(x, y) = sum;
        }
    }
}

} // namespace

int main(int argc, char **argv)
{
    const int side = size_argument(argc, argv, 1500);
    Image image(side, side);
    for (int y = 0; y < image.height(); y++)
        for (int x = 0; x < image.width(); x++)
            image.at(x, y) = static_cast<float>((x * 3 + y * 5) % 256);

    const float binomial[5] = {1, 4, 6, 4, 1};
    float blur[5][5];
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
            blur[y][x] = binomial[y] * binomial[x] / 256;
    const float sharpen[3][3] = {{0, -0.5F, 0}, {-0.5F, 3, -0.5F}, {0, -0.5F, 0}};

    Image blurred = image;
    for (int pass = 0; pass < 10; pass++) {
        convolve(image, blur, blurred);
        convolve(blurred, sharpen, image);
    }
    std::printf("brightness %.6f\n", image.brightness());
    return 0;
}
