/* transpose.c: builds a 2D kernel, launches it and checks the answer. */
#include "sample.h"

enum { WIDTH = 1500, HEIGHT = 1000 };

int main(int argc, char **argv)
{
    static float matrix[HEIGHT][WIDTH], turned[WIDTH][HEIGHT];
    for (int y = 0; y < HEIGHT; ++y)
        for (int x = 0; x < WIDTH; ++x)
            matrix[y][x] = (float)(y * WIDTH + x);

    oklc_device *device;
    must(oklc_device_open(argc > 1 ? argv[1] : NULL, &device));
    oklc_kernel *transpose = build(device, "transpose.okl", NULL);
    float *in = upload(device, matrix, sizeof matrix), *out = upload(device, NULL, sizeof turned);
    must(oklc_launch(transpose, WIDTH, HEIGHT, in, out));
    must(oklc_copy(device, turned, out, sizeof turned));

    int is_right = 1;
    for (int y = 0; y < HEIGHT; ++y)
        for (int x = 0; x < WIDTH; ++x)
            is_right &= turned[x][y] == matrix[y][x];
    return conclude(device, "a 1500 x 1000 transpose", is_right);
}
