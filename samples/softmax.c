/* softmax.c: two reductions in a row, over rows of any length. */
#include "sample.h"

#include <math.h>

enum { ROWS = 300, COLUMNS = 2500 };

int main(int argc, char **argv)
{
    static float scores[ROWS][COLUMNS], shares[ROWS][COLUMNS];
    for (int r = 0; r < ROWS; ++r)
        for (int c = 0; c < COLUMNS; ++c)
            scores[r][c] = 100 + 5 * sinf((float)(r + 3 * c)); /* expf of these would overflow */

    oklc_device *device;
    must(oklc_device_open(argc > 1 ? argv[1] : NULL, &device));
    oklc_kernel *softmax = build(device, "softmax.okl", NULL);
    float *x = upload(device, scores, sizeof scores), *y = upload(device, NULL, sizeof shares);
    must(oklc_launch(softmax, ROWS, COLUMNS, x, y));
    must(oklc_copy(device, shares, y, sizeof shares));

    int is_right = 1;
    for (int r = 0; r < ROWS; ++r) {
        double sum = 0;
        for (int c = 0; c < COLUMNS; ++c)
            sum += exp((double)scores[r][c]);
        for (int c = 0; c < COLUMNS; ++c)
            is_right &= fabs(shares[r][c] * sum / exp((double)scores[r][c]) - 1) < 1e-4;
    }
    return conclude(device, "a softmax", is_right);
}
