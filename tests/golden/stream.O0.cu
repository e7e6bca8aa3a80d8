// Written by oklc.

#ifndef __CUDACC_RTC__
// An empty range has a size of 0, and is not launched.
static inline dim3 okl_shape(long long x, long long y = 1, long long z = 1)
{
    return x < 1 || y < 1 || z < 1 ? dim3(0)
                                   : dim3(x >> 32 ? ~0U : (unsigned)x, (unsigned)y, (unsigned)z);
}

template <int shared_bytes, int scratch_bytes, class Kernel, class... Arguments>
static int okl_launch(Kernel kernel, dim3 grid, dim3 block, cudaStream_t stream,
                      Arguments... arguments)
{
    if (grid.x == 0)
        return cudaSuccess;
    void *scratch = nullptr, *pointers[] = {(void *)&arguments..., &scratch};
    cudaError_t status = cudaSuccess;
    if (shared_bytes)
        status = cudaFuncSetAttribute((const void *)kernel,
                                      cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
    if (scratch_bytes && !status)
        status = cudaMallocAsync(&scratch, scratch_bytes, stream);
    if (scratch && !status)
        status = cudaMemsetAsync(scratch, 0, scratch_bytes, stream);
    if (!status)
        status =
            cudaLaunchKernel((const void *)kernel, grid, block, pointers, shared_bytes, stream);
    if (scratch)
        cudaFreeAsync(scratch, stream);
    return status;
}
#endif

namespace okl_source {

extern "C" __global__ void __launch_bounds__(256) _occa_axpy_0(
    const int n,
    const float a,
    const float *x,
    float *y) {
  const int i_tile = 256 * (int)blockIdx.x;
  const int i = i_tile + (int)threadIdx.x;
  if (i < n) {
    y[i] += a * x[i];
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_axpy(
    struct CUstream_st *okl_stream,
    const int n,
    const float a,
    const float *x,
    float *y) {
  if (int okl_status = okl_launch<0, 0>(_occa_axpy_0,
      okl_shape(((long long)n + 255) / 256),
      okl_shape(256),
      okl_stream, n, a, x, y)) return okl_status;
  return 0;
}
#endif

} // namespace okl_source
