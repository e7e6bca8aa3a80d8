// Written by oklc.

// Moves neighbouring elements with one aligned access.
template <int size>
struct okl_chunk;
template <>
struct okl_chunk<2> {
    unsigned short word;
};
template <>
struct okl_chunk<4> {
    unsigned word;
};
template <>
struct okl_chunk<8> {
    uint2 word;
};
template <>
struct okl_chunk<16> {
    uint4 word;
};

template <int count, class T>
__device__ inline void okl_load_run(T *values, const T *memory)
{
    const auto word = ((const okl_chunk<count * sizeof(T)> *)memory)->word;
    memcpy(values, &word, sizeof word);
}

template <int count, class T>
__device__ inline void okl_store_run(T *memory, const T *values)
{
    decltype(okl_chunk<count * sizeof(T)>::word) word;
    memcpy(&word, values, sizeof word);
    ((okl_chunk<count * sizeof(T)> *)memory)->word = word;
}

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

// Layout: fused,threads=256,repeats=4
extern "C" __global__ void __launch_bounds__(256) _occa_axpy_0_tuned(
    const int n,
    const float a,
    const float *x,
    float *y) {
  const int i_tile = 1024 * (int)blockIdx.x;
  const int i = i_tile + (int)threadIdx.x;
  if (i + 768 < n) {
    float y_out[4];
    #pragma unroll
    for (int cx = 0; cx < 4; ++cx) {
      y_out[cx] = y[i + 256 * cx] + a * x[i + 256 * cx];
    }
    #pragma unroll
    for (int cx = 0; cx < 4; ++cx) {
      y[i + 256 * cx] = y_out[cx];
    }
  } else {
    #pragma unroll 1
    for (int cx = 0; cx < 4; ++cx) {
      if (i + 256 * cx < n) {
        y[i + 256 * cx] += a * x[i + 256 * cx];
      }
    }
  }
}

// Layout: fused,threads=256,run=4
extern "C" __global__ void __launch_bounds__(256) _occa_axpy_0_aligned(
    const int n,
    const float a,
    const float *x,
    float *y) {
  const int i_tile = 1024 * (int)blockIdx.x;
  const int i = i_tile + 4 * (int)threadIdx.x;
  if (i + 3 < n) {
    float y_in[4];
    okl_load_run<4>(&y_in[0], &y[i]);
    float x_in[4];
    okl_load_run<4>(&x_in[0], &x[i]);
    float y_out[4];
    #pragma unroll
    for (int rx = 0; rx < 4; ++rx) {
      y_out[rx] = y_in[rx] + a * x_in[rx];
    }
    okl_store_run<4>(&y[i], &y_out[0]);
  } else {
    #pragma unroll 1
    for (int rx = 0; rx < 4; ++rx) {
      if (i + rx < n) {
        y[i + rx] += a * x[i + rx];
      }
    }
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_axpy(
    struct CUstream_st *okl_stream,
    const int n,
    const float a,
    const float *x,
    float *y) {
  if (((long long)n + 255) / 256 >= 1056 &&
      !(((long long)x | (long long)y) & 15) &&
      ((long long)n + 1023) / 1024 * 1024 <= 2147483647) {
    if (int okl_status = okl_launch<0, 0>(_occa_axpy_0_aligned,
        okl_shape(((long long)n + 1023) / 1024),
        okl_shape(256),
        okl_stream, n, a, x, y)) return okl_status;
  } else if (((long long)n + 255) / 256 >= 1056 &&
      ((long long)n + 1023) / 1024 * 1024 <= 2147483647) {
    if (int okl_status = okl_launch<0, 0>(_occa_axpy_0_tuned,
        okl_shape(((long long)n + 1023) / 1024),
        okl_shape(256),
        okl_stream, n, a, x, y)) return okl_status;
  } else {
    if (int okl_status = okl_launch<0, 0>(_occa_axpy_0,
        okl_shape(((long long)n + 255) / 256),
        okl_shape(256),
        okl_stream, n, a, x, y)) return okl_status;
  }
  return 0;
}
#endif

} // namespace okl_source
