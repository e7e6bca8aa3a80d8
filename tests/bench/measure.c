#include "measure.h"

#include <time.h>

enum { COPY_BYTES = 400 << 20 };

double now_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

double time_of(oklc_device *device, oklc_status (*enqueue)(void *context), void *context)
{
    double microseconds;
    must(time_work(device, enqueue, context, &microseconds));
    return microseconds;
}

typedef struct {
    oklc_device *device;
    void *to, *from;
} Copy;

static oklc_status enqueue_copy(void *context)
{
    const Copy *copy = context;
    return oklc_copy_async(copy->device, NULL, copy->to, copy->from, COPY_BYTES);
}

double copy_bandwidth(oklc_device *device)
{
    Copy copy = {.device = device};
    must(oklc_alloc(device, COPY_BYTES, &copy.to));
    must(oklc_alloc(device, COPY_BYTES, &copy.from));
    must(oklc_fill_async(device, NULL, copy.from, 0x5a, COPY_BYTES));
    double microseconds = time_of(device, enqueue_copy, &copy);
    must(oklc_free(device, copy.to));
    must(oklc_free(device, copy.from));
    return 2.0 * COPY_BYTES / microseconds;
}

double time_cold_build(oklc_device *device, oklc_source source, oklc_kernel **kernel)
{
    source.bypasses_cache = 1;
    double times[3];
    *kernel = NULL;
    for (int i = 0; i < COUNT_OF(times); ++i) {
        oklc_kernel_free(*kernel);
        double start = now_microseconds();
        must(oklc_build(device, &source, kernel));
        times[i] = now_microseconds() - start;
    }
    return median(times, COUNT_OF(times));
}

void warm_up_compiler(oklc_device *device)
{
    oklc_source source = {.path = "warm-up.okl",
                          .text = "@kernel void clear(float *x) {"
                                  "  for (int i = 0; i < 64; ++i; @tile(32, @outer, @inner))"
                                  "    x[i] = sqrtf(x[i]);"
                                  "}",
                          .bypasses_cache = 1};
    oklc_kernel *kernel;
    must(oklc_build(device, &source, &kernel));
    oklc_kernel_free(kernel);
}
