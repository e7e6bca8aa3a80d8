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

extern "C" __global__ void __launch_bounds__(10) _occa_apply_0(
    const int elements,
    const double *matrix,
    const double *in,
    double *out) {
  const int e = (int)blockIdx.x;
  __shared__ double values[10];
  double own;
  {
    const int n = (int)threadIdx.x;
    values[n] = own = in[e * 10 + n];
  }
  __syncthreads();
  const int n = (int)threadIdx.x;
  double sum = own;
  for (int m = 0; m < 10; ++m) {
    sum += matrix[m * 10 + n] * values[m];
  }
  out[e * 10 + n] = sum;
}

// Layout: threads=10,groups=12,copies=4
extern "C" __global__ void __launch_bounds__(120) _occa_apply_0_tuned(
    const int elements,
    const double *matrix,
    const double *in,
    double *out) {
  const int group = (int)threadIdx.x / 10;
  const int thread_x = (int)threadIdx.x % 10;
  const int e = (int)blockIdx.x * 48 + group;
  alignas(16) __shared__ double values[48][10];
  double own[4];
  if (e + 36 < elements) {
    const int n = thread_x;
    #pragma unroll
    for (int copy = 0; copy < 4; ++copy) {
      values[group + 12 * copy][n] = own[copy] = in[(e + 12 * copy) * 10 + n];
    }
  } else {
    #pragma unroll
    for (int copy = 0; copy < 4; ++copy) {
      if (e + 12 * copy < elements) {
        const int n = thread_x;
        values[group + 12 * copy][n] = own[copy] = in[(e + 12 * copy) * 10 + n];
      }
    }
  }
  __syncthreads();
  if (e + 36 < elements) {
    const int n = thread_x;
    double sum[4];
    #pragma unroll
    for (int copy = 0; copy < 4; ++copy) {
      sum[copy] = own[copy];
    }
    for (int m = 0; m < 10; ++m) {
      #pragma unroll
      for (int copy = 0; copy < 4; ++copy) {
        sum[copy] += matrix[m * 10 + n] * values[group + 12 * copy][m];
      }
    }
    #pragma unroll
    for (int copy = 0; copy < 4; ++copy) {
      out[(e + 12 * copy) * 10 + n] = sum[copy];
    }
  } else {
    #pragma unroll
    for (int copy = 0; copy < 4; ++copy) {
      if (e + 12 * copy < elements) {
        const int n = thread_x;
        double sum = own[copy];
        for (int m = 0; m < 10; ++m) {
          sum += matrix[m * 10 + n] * values[group + 12 * copy][m];
        }
        out[(e + 12 * copy) * 10 + n] = sum;
      }
    }
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_apply(
    struct CUstream_st *okl_stream,
    const int elements,
    const double *matrix,
    const double *in,
    double *out) {
  if ((long long)elements >= 2048) {
    if (int okl_status = okl_launch<0, 0>(_occa_apply_0_tuned,
        okl_shape(((long long)elements + 47) / 48),
        okl_shape(120),
        okl_stream, elements, matrix, in, out)) return okl_status;
  } else {
    if (int okl_status = okl_launch<0, 0>(_occa_apply_0,
        okl_shape(elements),
        okl_shape(10),
        okl_stream, elements, matrix, in, out)) return okl_status;
  }
  return 0;
}
#endif

} // namespace okl_source
