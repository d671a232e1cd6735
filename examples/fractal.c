/* A program to make faster with `--format patch`. Its argument is the side of the image. */
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_STEPS = 255,
    LARGEST_SIDE = 10000
};

/* Serial: each step starts from the last. */
static int steps_to_escape(double real, double imaginary)
{
    double x = 0, y = 0;
    int steps = 0;
    while (steps < MOST_STEPS && x * x + y * y < 4) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
        steps++;
    }
    return steps;
}

/* Both loops are parallel. Only the outer one gets a pragma. */
static void draw(unsigned char *image, long side)
{
    double pixel = 3.0 / (double)side;
    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++)
            image[row * side + column] = (unsigned char)steps_to_escape(pixel * (double)column - 2,
                                                                        pixel * (double)row - 1.5);
}

/* A reduction. */
static long brightness(const unsigned char *image, long pixels)
{
    long sum = 0;
    for (long i = 0; i < pixels; i++)
        sum += image[i];
    return sum;
}

int main(int argc, char **argv)
{
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    unsigned char *image =
        side > 0 && side <= LARGEST_SIDE ? calloc((size_t)side, (size_t)side) : NULL;
    if (!image) {
        fprintf(stderr, "usage: fractal [SIDE], with a side from 1 to %d\n", LARGEST_SIDE);
        return 2;
    }
    draw(image, side);
    printf("brightness: %ld\n", brightness(image, side * side));
    free(image);
    return 0;
}
