/* conjugate_gradient.c: a solver whose steps need nothing from the host, so they replay as a graph.
 */
#include "sample.h"

#include <math.h>

enum { N = 20000, STEPS_A_GRAPH = 10, MOST_GRAPHS = 50 };

int main(int argc, char **argv)
{
    static double b[N], solution[N + 2]; /* with a zero at each end */
    for (int i = 0; i < N; ++i)
        b[i] = (double)(i % 7) - 3;

    oklc_device *device;
    oklc_stream stream;
    oklc_graph *steps;
    must(oklc_device_open(argc > 1 ? argv[1] : NULL, &device));
    must(oklc_stream_create(device, &stream));
    oklc_kernel *start = build(device, "conjugate_gradient.okl", "start"),
                *step = build(device, "conjugate_gradient.okl", "step");
    double *rhs = upload(device, b, sizeof b), *x = upload(device, NULL, sizeof b),
           *r = upload(device, NULL, sizeof b), *p = upload(device, NULL, sizeof b),
           *product = upload(device, NULL, sizeof b),
           *dots = upload(device, NULL, 3 * sizeof(double));

    must(oklc_launch_on(stream, start, N, rhs, r, p, dots));
    must(oklc_graph_begin(device, stream));
    for (int i = 0; i < STEPS_A_GRAPH; ++i)
        must(oklc_launch_on(stream, step, N, x, r, p, product, dots));
    must(oklc_graph_end(device, stream, &steps));
    double squared_residual = 1;
    for (int i = 0; i < MOST_GRAPHS && squared_residual > 1e-20; ++i) {
        must(oklc_graph_launch(steps, stream));
        must(oklc_copy(device, &squared_residual, dots, sizeof squared_residual));
    }
    must(oklc_copy(device, solution + 1, x, sizeof b));

    int is_right = 1;
    for (int i = 0; i < N; ++i)
        is_right &= fabs(2.1 * solution[i + 1] - solution[i] - solution[i + 2] - b[i]) < 1e-8;
    return conclude(device, "a conjugate-gradient solve", is_right);
}
