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

extern "C" __global__ void __launch_bounds__(128) _occa_halve_0(const int n, int *x, int width) {
  const int i_tile = 128 * (int)blockIdx.x;
  const int i = i_tile + (int)threadIdx.x;
  if (i < width) {
    x[i] += x[i + width];
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_halve(struct CUstream_st *okl_stream, const int n, int *x) {
  for (int width = n / 2; width > 0; width /= 2) {
    if (int okl_status = okl_launch<0, 0>(_occa_halve_0,
        okl_shape(((long long)width + 127) / 128),
        okl_shape(128),
        okl_stream, n, x, width)) return okl_status;
  }
  return 0;
}
#endif

} // namespace okl_source
