/* latency.c: what a launch, a build and a copy cost on a GPU, beside the bare driver. */
#include "bench/measure.h"
#include "devices/cuda/driver.h"
#include "kernel.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ELEMENTS = 1024,
    LAUNCHES = 20000,
    RECORDED = 1000,
    ROUNDS = 9,
    BUILDS = 101,
    MANY = 64,
    LEAK_ROUNDS = 1000
};

static const char step_kernel[] =
    "@kernel void step(const int n, const float a, float *x) {"
    "  for (int i = 0; i < n; ++i; @tile(256, @outer, @inner)) x[i] = FACTOR * x[i] + a;"
    "}";

typedef struct {
    oklc_device *device;
    oklc_stream stream;
    oklc_kernel *tuned, *direct;
    CUfunction bare;
    oklc_graph *graph;
    float *x;
} Setup;

static void launch_bare(const Setup *setup)
{
    int n = ELEMENTS;
    float a = 1;
    CUlaunchConfig config = {ELEMENTS / 256, 1, 1, 256, 1, 1, 0, setup->stream, NULL, 0};
    for (int i = 0; i < LAUNCHES; ++i)
        must(driver_status(driver.cuLaunchKernelEx(&config, setup->bare,
                                                   (void *[]){&n, &a, (void *)&setup->x}, NULL),
                           "launching"));
}

static void launch_many(const Setup *setup, oklc_kernel *kernel, int count)
{
    while (count--)
        must(oklc_launch_on(setup->stream, kernel, ELEMENTS, 1.0, setup->x));
}

static void launch_direct(const Setup *setup)
{
    launch_many(setup, setup->direct, LAUNCHES);
}

static void launch_tuned(const Setup *setup)
{
    launch_many(setup, setup->tuned, LAUNCHES);
}

static void replay(const Setup *setup)
{
    for (int i = 0; i < LAUNCHES / RECORDED; ++i)
        must(oklc_graph_launch(setup->graph, setup->stream));
}

static void time_launches(const Setup *setup)
{
    static const struct {
        const char *name;
        void (*launch)(const Setup *);
    } ways[] = {{"bare driver launch", launch_bare},
                {"launch at -O0", launch_direct},
                {"launch at -O2", launch_tuned},
                {"replayed launch", replay}};
    double times[COUNT_OF(ways)][ROUNDS];
    for (int round = 0; round < ROUNDS; ++round) {
        for (int way = 0; way < COUNT_OF(ways); ++way) {
            double start = now_microseconds();
            ways[way].launch(setup);
            must(oklc_stream_wait(setup->device, setup->stream));
            times[way][round] = (now_microseconds() - start) / LAUNCHES;
        }
    }
    for (int way = 0; way < COUNT_OF(ways); ++way)
        printf("%-32s %8.2f us\n", ways[way].name, median(times[way], ROUNDS));
}

static oklc_source source_with(Arena *arena, int factor)
{
    const char **defines = ARENA_ARRAY(arena, const char *, 2);
    defines[0] = arena_printf(arena, "FACTOR=%d", factor);
    return (oklc_source){.text = step_kernel, .defines = defines};
}

static void time_builds(Arena *arena, oklc_device *device)
{
    oklc_source sources[MANY], cached = source_with(arena, 1);
    oklc_kernel *kernels[MANY];
    double times[BUILDS];
    for (int i = 0; i < BUILDS; ++i) {
        double start = now_microseconds();
        must(oklc_build(device, &cached, kernels));
        times[i] = now_microseconds() - start;
        oklc_kernel_free(kernels[0]);
    }
    printf("%-32s %8.3f ms\n", "build from the cache", median(times, BUILDS) / 1e3);
    for (int i = 0; i < MANY; ++i) {
        sources[i] = source_with(arena, 2 + i);
        sources[i].bypasses_cache = true;
    }
    double start = now_microseconds();
    must(oklc_build_many(device, sources, MANY, kernels));
    printf("%-32s %8.0f ms\n", "64 cold builds at once", (now_microseconds() - start) / 1e3);
}

static void time_copies(oklc_device *device)
{
    enum { BYTES = 256 << 20 };
    void *far, *near[] = {malloc(BYTES), NULL};
    must(oklc_alloc(device, BYTES, &far));
    must(oklc_alloc_pinned(device, BYTES, &near[1]));
    for (int is_pinned = 0; is_pinned < 2; ++is_pinned) {
        double times[2][ROUNDS];
        for (int round = 0; round < ROUNDS; ++round) {
            for (int is_large = 0; is_large < 2; ++is_large) {
                double start = now_microseconds();
                must(oklc_copy(device, near[is_pinned], far, is_large ? BYTES : 8));
                times[is_large][round] = now_microseconds() - start;
            }
        }
        printf("copy to %-24s %8.1f us for 8 bytes, %.1f GB/s for 256 MB\n",
               is_pinned ? "pinned memory" : "plain memory", median(times[0], ROUNDS),
               BYTES / median(times[1], ROUNDS) / 1e3);
    }
    free(near[0]);
}

static void measure_growth(Arena *arena, const Setup *setup)
{
    oklc_source source = source_with(arena, 1);
    size_t host[2], unused[2], total;
    for (int pass = 0; pass < 2; ++pass) {
        for (int round = 0; round < LEAK_ROUNDS; ++round) {
            oklc_kernel *kernel;
            void *x;
            must(oklc_build(setup->device, &source, &kernel));
            must(oklc_alloc(setup->device, 4 << 20, &x));
            must(oklc_launch(kernel, ELEMENTS, 1.0, x));
            oklc_kernel_free(kernel);
            must(oklc_free(setup->device, x));
        }
        host[pass] = mallinfo2().uordblks;
        driver.cuMemGetInfo(&unused[pass], &total);
    }
    printf("growth over 1000 build-launch-free rounds: host %td bytes, device %td bytes\n",
           (ptrdiff_t)(host[1] - host[0]), (ptrdiff_t)(unused[0] - unused[1]));
}

int main(void)
{
    static Arena arena;
    Setup setup;
    CUcontext context;
    CUmodule module;
    oklc_source source = source_with(&arena, 1);
    must(oklc_device_open("cuda", &setup.device));
    must(oklc_stream_create(setup.device, &setup.stream));
    must(oklc_alloc(setup.device, ELEMENTS * sizeof(float), (void **)&setup.x));
    must(oklc_build(setup.device, &source, &setup.tuned));
    source.is_direct = true;
    must(oklc_build(setup.device, &source, &setup.direct));
    if (driver.cuDevicePrimaryCtxRetain(&context, 0) || driver.cuCtxPushCurrent(context) ||
        driver.cuModuleLoadData(&module, setup.direct->module.images.items[0].bytes) ||
        driver.cuModuleGetFunction(&setup.bare, module, "_occa_step_0"))
        give_up("cannot load the kernel through the driver");
    must(oklc_graph_begin(setup.device, setup.stream));
    launch_many(&setup, setup.tuned, RECORDED);
    must(oklc_graph_end(setup.device, setup.stream, &setup.graph));
    time_launches(&setup);
    time_builds(&arena, setup.device);
    time_copies(setup.device);
    measure_growth(&arena, &setup);
    oklc_device_close(setup.device);
    return 0;
}
