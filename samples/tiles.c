/* tiles.c: pitched memory, 2D copies, and a kernel that walks it tile by tile. */
#include "sample.h"

enum { WIDTH = 333, HEIGHT = 101 };

int main(int argc, char **argv)
{
    static float matrix[HEIGHT][WIDTH], expected[HEIGHT], found[HEIGHT];
    for (int y = 0; y < HEIGHT; ++y)
        for (int x = 0; x < WIDTH; ++x)
            expected[y] += matrix[y][x] = (float)((x * y) % 17);

    oklc_device *device;
    void *pitched;
    size_t pitch;
    must(oklc_device_open(argc > 1 ? argv[1] : NULL, &device));
    must(oklc_alloc_pitched(device, sizeof matrix[0], HEIGHT, &pitch, &pitched));
    must(oklc_copy_2d_async(device, NULL, pitched, pitch, matrix, sizeof matrix[0],
                            sizeof matrix[0], HEIGHT));
    oklc_kernel *row_sums = build(device, "tiles.okl", NULL);
    float *sums = upload(device, NULL, sizeof found);
    must(oklc_launch(row_sums, WIDTH, HEIGHT, pitch, pitched, sums));
    must(oklc_copy(device, found, sums, sizeof found));

    int is_right = 1;
    for (int y = 0; y < HEIGHT; ++y)
        is_right &= found[y] == expected[y];
    return conclude(device, "row sums of a pitched matrix", is_right);
}
