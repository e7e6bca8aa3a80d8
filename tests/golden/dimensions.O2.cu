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

template <class A, class B>
__host__ __device__ inline auto okl_min(A a, B b)
{
    return b < a ? b : a;
}
template <class A, class B>
__host__ __device__ inline auto okl_max(A a, B b)
{
    return b > a ? b : a;
}

namespace okl_source {

extern "C" __global__ void __launch_bounds__(256) _occa_innermostIsX_0(float *out) {
  long long yBlock_block = (int)blockIdx.y;
  #pragma unroll 1
  do {
    const int yBlock = 16 * yBlock_block;
    const int xBlock = 16 * (int)blockIdx.x;
    const int j = yBlock + (int)threadIdx.y;
    const int i = xBlock + (int)threadIdx.x;
    out[j * (X) + i] = i + j;
  } while ((yBlock_block += (int)gridDim.y) < ((long long)(Y) + 15) / 16);
}

#ifndef __CUDACC_RTC__
extern "C" int launch_innermostIsX(struct CUstream_st *okl_stream, float *out) {
  if (int okl_status = okl_launch<0, 0>(_occa_innermostIsX_0,
      okl_shape(((long long)(X) + 15) / 16, okl_min(((long long)(Y) + 15) / 16, 65535)),
      okl_shape(16, 16),
      okl_stream, out)) return okl_status;
  return 0;
}
#endif

extern "C" __global__ void __launch_bounds__(256) _occa_swapped_0(float *out) {
  const int yBlock = 16 * (int)blockIdx.x;
  long long xBlock_block = (int)blockIdx.y;
  #pragma unroll 1
  do {
    const int xBlock = 16 * xBlock_block;
    const int j = yBlock + (int)threadIdx.x;
    const int i = xBlock + (int)threadIdx.y;
    out[j * (X) + i] = i + j;
  } while ((xBlock_block += (int)gridDim.y) < ((long long)(X) + 15) / 16);
}

#ifndef __CUDACC_RTC__
extern "C" int launch_swapped(struct CUstream_st *okl_stream, float *out) {
  if (int okl_status = okl_launch<0, 0>(_occa_swapped_0,
      okl_shape(((long long)(Y) + 15) / 16, okl_min(((long long)(X) + 15) / 16, 65535)),
      okl_shape(16, 16),
      okl_stream, out)) return okl_status;
  return 0;
}
#endif

} // namespace okl_source
