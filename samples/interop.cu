// interop.cu: oklc and cuBLAS work on the application's buffers and stream, and in its own graph.
#include "sample.h"

#include <cublas_v2.h>
#include <vector>

static void must(int error)
{
    if (error) {
        fprintf(stderr, "CUDA or cuBLAS failed with %d\n", error);
        exit(EXIT_FAILURE);
    }
}

int main()
{
    const int n = 1 << 19;
    const std::vector<float> ones(n, 1);
    const float half = 0.5F;
    float *x, *y, *result, found;
    cudaStream_t stream;
    cublasHandle_t blas;
    must(cudaMalloc(&x, n * sizeof *x) || cudaMalloc(&y, n * sizeof *y) ||
         cudaMalloc(&result, sizeof *result));
    must(cudaMemcpy(x, ones.data(), n * sizeof *x, cudaMemcpyDefault));
    must(cudaMemset(y, 0, n * sizeof *y) || cudaMemset(result, 0, sizeof *result));
    must(cudaStreamCreate(&stream) || cublasCreate(&blas) || cublasSetStream(blas, stream));

    oklc_device *device;
    must(oklc_device_open("cuda", &device));
    oklc_kernel *axpy = build(device, "axpy.okl", nullptr),
                *dot = build(device, "dot.okl", nullptr);
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    must(oklc_launch_on(stream, axpy, n, 4, x, y));
    must(cublasSscal(blas, n, &half, y, 1));
    must(oklc_launch_on(stream, dot, n, x, y, result));
    must(cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiate(&replay, graph));

    // y is 2 after the first replay, and 3 after the second.
    must(cudaGraphLaunch(replay, stream) || cudaGraphLaunch(replay, stream));
    must(cudaMemcpy(&found, result, sizeof found, cudaMemcpyDefault));
    must(cudaGraphExecDestroy(replay) || cudaGraphDestroy(graph));
    const int status = conclude(device, "a graph shared with cuBLAS", found == 5.0F * n);
    must(cudaFree(x) || cudaFree(y) || cudaFree(result) || cublasDestroy(blas));
    return status;
}
