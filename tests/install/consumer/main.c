/* Builds and runs scale.okl through an installed oklc. Compiles as C and as C++. */
#include <oklc.h>
#include <stdio.h>

int main(void)
{
    static oklc_source source;
    oklc_device *device = NULL;
    oklc_kernel *kernel = NULL;
    float x[] = {1, 2, 3};
    source.path = "scale.okl";
    int failed = oklc_device_open("cpu", &device) || oklc_build(device, &source, &kernel) ||
                 oklc_launch(kernel, 3, 2.5, x) || oklc_device_wait(device);
    if (failed)
        fprintf(stderr, "%s\n", oklc_last_error());
    else
        printf("x = %g %g %g\n", x[0], x[1], x[2]);
    oklc_device_close(device);
    return failed;
}
