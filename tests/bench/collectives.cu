// collectives.cu: times the kernels of kernels/collectives beside CUB and cuBLAS, and compares
// results. Usage: collectives FOLDER_OF_KERNELS CUDA_INCLUDE_FOLDER
#include "oklc.h"
#include "twins.cuh"
extern "C" {
#include "bench/measure.h"
}

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <functional>
#include <nvrtc.h>
#include <string>
#include <vector>

using Work = std::function<oklc_status()>;

static oklc_device *device;
static std::string folder;
static double bandwidth;
static float *x, *y, *out;

static oklc_kernel *build(const char *name)
{
    const std::string path = folder + "/" + name + ".okl";
    oklc_source source = {path.c_str()};
    oklc_kernel *kernel;
    must(oklc_build(device, &source, &kernel));
    return kernel;
}

static std::vector<float> result_of(const Work &work, size_t count)
{
    std::vector<float> values(count);
    must(oklc_fill_async(device, nullptr, out, 0, count * sizeof(float)));
    must(work());
    must(oklc_copy(device, values.data(), out, count * sizeof(float)));
    return values;
}

static double time_of(Work work)
{
    return time_of(
        device, [](void *context) { return (*(Work *)context)(); }, &work);
}

static void compare(const char *name, double floats_moved, size_t results, const Work &ours,
                    const char *peer, const Work &theirs)
{
    const std::vector<float> found = result_of(ours, results),
                             expected = result_of(theirs, results);
    for (size_t i = 0; i < results; ++i)
        if (!(fabsf(found[i] - expected[i]) <= 1e-4F * fabsf(expected[i])))
            give_up("%s: element %zu is %g, and %s gives %g", name, i, found[i], peer, expected[i]);
    const double our_time = time_of(ours), their_time = time_of(theirs);
    printf("%-16s %8.2f %6.0f%% %8.2f  %s\n", name, our_time,
           100 * floats_moved * sizeof(float) / our_time / bandwidth, their_time, peer);
}

static oklc_status status_of(int error)
{
    if (error)
        give_up("CUDA or cuBLAS failed with %d", error);
    return OKLC_OK;
}

static void compare_vectors(int n, const char *size)
{
    oklc_kernel *sum = build("sum"), *dot = build("dot");
    cublasHandle_t blas;
    size_t bytes = 1 << 20;
    void *storage;
    must(oklc_alloc(device, bytes, &storage));
    status_of(cublasCreate(&blas) || cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    compare((std::string("sum ") + size).c_str(), n, 1, [&] { return oklc_launch(sum, n, x, out); },
            "cub::DeviceReduce",
            [&] { return status_of(cub::DeviceReduce::Sum(storage, bytes, x, out, n)); });
    compare((std::string("dot ") + size).c_str(), 2.0 * n, 1,
            [&] { return oklc_launch(dot, n, x, y, out); }, "cublasSdot",
            [&] { return status_of(cublasSdot(blas, n, x, 1, y, 1, out)); });
    cublasDestroy(blas);
}

static Work twin(void (*kernel)(const float *, float *), int blocks, dim3 threads)
{
    return [=] {
        kernel<<<blocks, threads>>>(x, out);
        return status_of(cudaGetLastError());
    };
}

static void compare_matrices()
{
    const size_t all = (size_t)side * side;
    const int edge = 8100, pitch = side * sizeof(float);
    oklc_kernel *rows = build("row-sums"), *columns = build("column-sums"),
                *softmax = build("row-softmax"), *scan = build("row-scan"),
                *tiles = build("tile-copy");
    compare(
        "row sums", all, side, [&] { return oklc_launch(rows, side, x, out); }, "cub::BlockReduce",
        twin(row_sums, side, 256));
    compare(
        "column sums", all, side, [&] { return oklc_launch(columns, side, x, out); },
        "cub::WarpReduce", twin(column_sums, side / 32, dim3(32, 32)));
    compare(
        "row softmax", 2 * all, all, [&] { return oklc_launch(softmax, side, x, out); },
        "cub::BlockReduce", twin(row_softmax, side, 512));
    compare(
        "row scan", 2 * all, all, [&] { return oklc_launch(scan, side, side, x, out); },
        "cub::BlockScan", twin(row_scan, side, 256));
    compare(
        "tile copy", 2.0 * edge * edge, all,
        [&] { return oklc_launch(tiles, edge, edge, pitch, x, out); }, "cudaMemcpy2D",
        [&] {
            return status_of(cudaMemcpy2DAsync(out, pitch, x, pitch, edge * sizeof(float), edge,
                                               cudaMemcpyDeviceToDevice));
        });
}

static void compare_builds(const std::string &include)
{
    const char *text =
        "#include <cub/block/block_reduce.cuh>\n"
        "extern \"C\" __global__ void row_sums(int n, const float *x, float *y) {"
        "  __shared__ cub::BlockReduce<float, 256>::TempStorage storage; float sum = 0;"
        "  for (int c = threadIdx.x; c < n; c += 256) sum += x[blockIdx.x * n + c];"
        "  sum = cub::BlockReduce<float, 256>(storage).Sum(sum); if (threadIdx.x == 0) "
        "y[blockIdx.x] = sum; }";
    const std::string path = folder + "/row-sums.okl",
                      flags[] = {"-I" + include, "-I" + include + "/cccl",
                                 std::string("-arch=") + oklc_device_architecture(device)};
    const char *options[] = {flags[0].c_str(), flags[1].c_str(), flags[2].c_str(), "--no-cache"};
    oklc_kernel *kernel;
    double ours = time_cold_build(device, {path.c_str()}, &kernel), theirs[3];
    for (int round = 0; round < 3; ++round) {
        nvrtcProgram program;
        const double start = now_microseconds();
        status_of(nvrtcCreateProgram(&program, text, "twin.cu", 0, nullptr, nullptr) ||
                  nvrtcCompileProgram(program, 4, options) || nvrtcDestroyProgram(&program));
        theirs[round] = now_microseconds() - start;
    }
    printf("a cold build of row sums takes %.0f ms, and its CUB twin %.0f ms\n", ours / 1e3,
           median(theirs, 3) / 1e3);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        give_up("usage: collectives FOLDER_OF_KERNELS CUDA_INCLUDE_FOLDER");
    folder = argv[1];
    must(oklc_device_open("cuda", &device));
    bandwidth = copy_bandwidth(device);
    std::vector<float> values((size_t)side * side);
    for (float **array : {&x, &y, &out}) {
        for (float &value : values)
            value = (float)drand48();
        must(oklc_alloc(device, values.size() * sizeof(float), (void **)array));
        must(oklc_copy(device, *array, values.data(), values.size() * sizeof(float)));
    }
    printf("%-16s %8s %7s %8s\n", "collective", "oklc us", "of copy", "peer us");
    compare_vectors(side * side, "64M");
    compare_vectors(4096, "4K");
    compare_matrices();
    compare_builds(argv[2]);
    oklc_device_close(device);
}
