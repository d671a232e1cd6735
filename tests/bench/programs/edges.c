/* Finds the edges in the frames of a video: a Gaussian blur, then Sobel's two 3x3 windows. */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FRAMES = 16
};

struct image {
    int width, height;
    unsigned char **rows;
};

static struct image new_image(int width, int height)
{
    struct image image = {width, height, NULL};
    image.rows = allocate((size_t)height, sizeof *image.rows);
    for (int y = 0; y < height; y++)
        image.rows[y] = allocate((size_t)width, 1);
    return image;
}

static void free_image(struct image *image)
{
    for (int y = 0; y < image->height; y++)
        free(image->rows[y]);
    free((void *)image->rows);
}

static void draw(struct image *image, int frame)
{
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            image->rows[y][x] = (unsigned char)(((x + frame) / 8 + y / 6) % 2 * 150 + x * y % 37);
}

static int weigh(const struct image *image, int x, int y, const int window[3][3])
{
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += window[dy + 1][dx + 1] * image->rows[y + dy][x + dx];
    return sum;
}

static void blur(const struct image *in, struct image *out)
{
    static const int gaussian[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
    for (int y = 1; y < in->height - 1; y++)
        for (int x = 1; x < in->width - 1; x++)
            out->rows[y][x] = (unsigned char)(weigh(in, x, y, gaussian) / 16);
}

static void sobel(const struct image *in, struct image *out)
{
    static const int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    static const int down[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};
    for (int y = 1; y < in->height - 1; y++) {
        for (int x = 1; x < in->width - 1; x++) {
            int strength = abs(weigh(in, x, y, across)) + abs(weigh(in, x, y, down));
            out->rows[y][x] = (unsigned char)(strength > 255 ? 255 : strength);
        }
    }
}

int main(int argc, char **argv)
{
    int width = size_argument(argc, argv, 2400);
    int height = width * 3 / 4;
    struct image picture = new_image(width, height);
    struct image smooth = new_image(width, height);
    struct image edges = new_image(width, height);
    long total = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        draw(&picture, frame);
        blur(&picture, &smooth);
        sobel(&smooth, &edges);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                total += edges.rows[y][x];
    }
    printf("edge strength %ld\n", total);
    free_image(&picture);
    free_image(&smooth);
    free_image(&edges);
    return 0;
}
