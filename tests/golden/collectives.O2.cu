// Written by oklc.

constexpr float okl_infinity = __builtin_bit_cast(float, 0x7F800000U);
constexpr float okl_nan = __builtin_bit_cast(float, 0x7FC00000U);

// The operators of @atomic, @reduce and @scan.
enum okl_operator {
    okl_set,
    okl_add,
    okl_subtract,
    okl_multiply,
    okl_divide,
    okl_remainder,
    okl_least,
    okl_greatest,
    okl_and,
    okl_or,
    okl_bit_and,
    okl_bit_or,
    okl_bit_xor,
    okl_shift_left,
    okl_shift_right
};

template <okl_operator op, class T, class V>
__device__ inline T okl_apply(T a, V b)
{
    if constexpr (op == okl_set)
        return b;
    else if constexpr (op == okl_add)
        return a + b;
    else if constexpr (op == okl_subtract)
        return a - b;
    else if constexpr (op == okl_multiply)
        return a * b;
    else if constexpr (op == okl_divide)
        return a / b;
    else if constexpr (op == okl_remainder)
        return a % b;
    else if constexpr (op == okl_least)
        return b < a || a != a ? (T)b : a;
    else if constexpr (op == okl_greatest)
        return b > a || a != a ? (T)b : a;
    else if constexpr (op == okl_and)
        return a && b;
    else if constexpr (op == okl_or)
        return a || b;
    else if constexpr (op == okl_bit_and)
        return a & b;
    else if constexpr (op == okl_bit_or)
        return a | b;
    else if constexpr (op == okl_bit_xor)
        return a ^ b;
    else if constexpr (op == okl_shift_left)
        return a << b;
    else
        return a >> b;
}

// Reductions and scans within a block of `threads`. Those that combine one value form a segment of
// `size`. `place` numbers the threads segment by segment; `in_order` says that CUDA does so too.
__device__ inline int okl_thread()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <class T>
__device__ inline T okl_from_lane(T value, int lane, int place, int threads)
{
    const unsigned lanes =
        threads % 32 == 0 || (place | 31) < threads ? ~0U : (1U << threads % 32) - 1;
    if constexpr (sizeof(T) < 4)
        return (T)__shfl_sync(lanes, (int)value, lane);
    else
        return __shfl_sync(lanes, value, lane);
}

template <class T>
__device__ inline T okl_exchange(T value, int to, int from)
{
    __shared__ unsigned long long slots[1024];
    __syncthreads();
    ((T *)slots)[to] = value;
    __syncthreads();
    return ((T *)slots)[from];
}

// Gives what came before this thread, and the segment's total.
template <okl_operator op, class T>
__device__ inline T okl_scan_segment(T value, T identity, int place, int size, int threads,
                                     T *total)
{
    const int rank = place % size, lane = place % 32, warp = place / 32;
    const int reach = rank < lane ? rank : lane, first = place - rank, last = first + size - 1;
#pragma unroll
    for (int distance = 1; distance < 32 && distance < size; distance *= 2) {
        const T earlier =
            okl_from_lane(value, distance <= lane ? lane - distance : lane, place, threads);
        if (distance <= reach)
            value = okl_apply<op>(earlier, value);
    }
    T before = okl_from_lane(value, lane ? lane - 1 : 0, place, threads);
    if (reach == 0)
        before = identity;
    *total = okl_from_lane(value, last / 32 == warp ? last % 32 : 31, place, threads);
    if (32 % size == 0 || threads <= 32)
        return before;

    // A segment that spans warps has a piece at the end of each but the last, and one at the start
    // of that.
    __shared__ T ends[32], starts[32];
    __syncthreads();
    if (lane == 31)
        ends[warp] = value;
    if (place == last && rank > lane)
        starts[warp] = value;
    __syncthreads();
    if (first / 32 == last / 32)
        return before;
    T running = identity;
    for (int piece = first / 32; piece < last / 32; ++piece) {
        running = okl_apply<op>(running, ends[piece]);
        if (piece + 1 == warp)
            before = okl_apply<op>(running, before);
    }
    *total = okl_apply<op>(running, starts[last / 32]);
    return before;
}

template <okl_operator op, bool in_order, class T, class I>
__device__ inline T okl_reduce(T value, I identity, int place, int size, int threads)
{
    if constexpr (!in_order) {
        const int thread = okl_thread();
        value = okl_reduce<op, true>(okl_exchange(value, place, thread), identity, thread, size,
                                     threads);
        return okl_exchange(value, thread, place);
    }
    if (size % 32 != 0 && 32 % size != 0) {
        okl_scan_segment<op, T>(value, identity, place, size, threads, &value);
        return value;
    }
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        if (distance < size)
            value =
                okl_apply<op>(value, okl_from_lane(value, place % 32 ^ distance, place, threads));
    if (size <= 32)
        return value;
    __shared__ T totals[32];
    __syncthreads();
    if (place % 32 == 0)
        totals[place / 32] = value;
    __syncthreads();
    const T *own = totals + place / size * (size / 32);
    value = own[0];
    for (int warp = 1; warp < size / 32; ++warp)
        value = okl_apply<op>(value, own[warp]);
    return value;
}

// Replaces each of the thread's `count` values by all that came before it, and moves `*carry` on.
template <okl_operator op, bool in_order, int count, class T, class I>
__device__ inline void okl_scan(T *values, T *carry, I identity, int place, int size, int threads)
{
    T own = values[0], before, total;
#pragma unroll
    for (int i = 1; i < count; ++i)
        own = okl_apply<op>(own, values[i]);
    if constexpr (in_order) {
        before = okl_scan_segment<op, T>(own, identity, place, size, threads, &total);
    } else {
        const int thread = okl_thread();
        before = okl_scan_segment<op, T>(okl_exchange(own, place, thread), identity, thread, size,
                                         threads, &total);
        before = okl_exchange(before, thread, place);
        total = okl_exchange(total, thread, place);
    }
    before = okl_apply<op>(*carry, before);
    *carry = okl_apply<op>(*carry, total);
#pragma unroll
    for (int i = 0; i < count; ++i) {
        const T value = values[i];
        values[i] = before;
        before = okl_apply<op>(before, value);
    }
}

// Combines the totals of the `count` blocks of a segment. The last block to arrive does so, always
// in the same order, and nobody waits. True in the one thread that then holds the result.
template <okl_operator op, int most_blocks, class T, class I>
__device__ inline bool okl_grid_reduce(T *total, I identity, char *scratch, long long segment,
                                       int rank, int count, int threads)
{
    const int thread = okl_thread();
    if (count == 1)
        return thread == 0;
    volatile T *parts = (T *)scratch + segment * count;
    unsigned *arrivals = (unsigned *)(scratch + 8 * most_blocks) + segment;
    bool is_last = false;
    if (thread == 0) {
        parts[rank] = *total;
        __threadfence();
        is_last = atomicAdd(arrivals, 1U) == count - 1U;
    }
    if (!__syncthreads_or(is_last))
        return false;
    __threadfence();
    T value = identity;
#pragma unroll 4
    for (int block = thread; block < count; block += threads)
        value = okl_apply<op>(value, (T)parts[block]);
    *total = okl_reduce<op, true>(value, identity, thread, threads, threads);
    if (thread == 0)
        *arrivals = 0;
    return thread == 0;
}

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

template <int size, bool is_signed>
struct okl_word {
    typedef unsigned type;
};
template <>
struct okl_word<4, true> {
    typedef int type;
};
template <>
struct okl_word<8, false> {
    typedef unsigned long long type;
};
template <>
struct okl_word<8, true> {
    typedef long long type;
};

template <class T>
constexpr bool okl_is_integer = (T)0.5f == 0;
template <int n, template <int> class ShortFloat>
constexpr bool okl_is_integer<ShortFloat<n>> = false;

// *target = *target op value, by one instruction where there is one.
template <okl_operator op, class T, class V>
__device__ inline void okl_atomic(volatile T *target, V value)
{
    typedef typename okl_word<sizeof(T), false>::type Word;
    constexpr bool is_whole = sizeof(T) >= 4 && okl_is_integer<T> && okl_is_integer<V>;
    constexpr bool adds = op == okl_add || op == okl_subtract;
    if constexpr (is_whole && adds) {
        atomicAdd((Word *)target, op == okl_add ? (Word)value : 0 - (Word)value);
    } else if constexpr (sizeof(T) >= 4 && !okl_is_integer<T> && adds) {
        atomicAdd((T *)target, op == okl_add ? (T)value : -(T)value);
    } else if constexpr (is_whole && op == okl_bit_and) {
        atomicAnd((Word *)target, (Word)value);
    } else if constexpr (is_whole && op == okl_bit_or) {
        atomicOr((Word *)target, (Word)value);
    } else if constexpr (is_whole && op == okl_bit_xor) {
        atomicXor((Word *)target, (Word)value);
    } else {
        if constexpr (is_whole && (op == okl_least || op == okl_greatest)) {
            typedef typename okl_word<sizeof(T), ((T)-1 < (T)1)>::type Ordered;
            if constexpr (sizeof(V) <= sizeof(T) && ((V)-1 < (V)1) == ((T)-1 < (T)1)) {
                if constexpr (op == okl_least)
                    atomicMin((Ordered *)target, (Ordered)value);
                else
                    atomicMax((Ordered *)target, (Ordered)value);
                return;
            }
        }
        // A narrow target changes within the aligned word that holds it.
        const int offset = (int)((unsigned long long)target % sizeof(Word));
        Word *word = (Word *)((char *)target - offset);
        for (Word seen = *(volatile Word *)word;;) {
            Word part = seen >> 8 * offset;
            T element;
            memcpy(&element, &part, sizeof element);
            element = okl_apply<op>(element, value);
            memcpy(&part, &element, sizeof element);
            const Word wanted = (part << 8 * offset) | (seen & (((Word)1 << 8 * offset) - 1));
            const Word found = atomicCAS(word, seen, wanted);
            if (found == seen)
                return;
            seen = found;
        }
    }
}

namespace okl_source {

extern "C" __global__ void __launch_bounds__(256) _occa_largest_0(
    const int n,
    const float *x,
    float *result,
    char *scratch) {
  float result_part = -okl_infinity;
  long long i_tile_block = (int)blockIdx.x;
  #pragma unroll 1
  do {
    const int i_tile = 256 * i_tile_block;
    const int i = i_tile + (int)threadIdx.x;
    if (i < n) {
      result_part = max(result_part, x[i]);
    }
  } while ((i_tile_block += (int)gridDim.x) < ((long long)n + 255) / 256);
  float result_total = okl_reduce<okl_greatest, true>(result_part, -okl_infinity, (int)threadIdx.x, 256, 256);
  bool finishes = okl_grid_reduce<okl_greatest, 4096>(&result_total, -okl_infinity, scratch, 0, (int)blockIdx.x, (int)gridDim.x, 256);
  if (finishes) {
    result[0] = okl_max(result[0], result_total);
  }
}

// Layout: fused,threads=256,repeats=8,blocks=1056
extern "C" __global__ void __launch_bounds__(256) _occa_largest_0_tuned(
    const int n,
    const float *x,
    float *result,
    char *scratch) {
  float result_part = -okl_infinity;
  #pragma unroll 1
  for (int i_tile_block = (int)blockIdx.x; i_tile_block < ((long long)n + 2047) / 2048; i_tile_block += (int)gridDim.x) {
    const int i_tile = 2048 * i_tile_block;
    const int i = i_tile + (int)threadIdx.x;
    if (i + 1792 < n) {
      #pragma unroll
      for (int cx = 0; cx < 8; ++cx) {
        result_part = max(result_part, x[i + 256 * cx]);
      }
    } else {
      #pragma unroll 1
      for (int cx = 0; cx < 8; ++cx) {
        if (i + 256 * cx < n) {
          result_part = max(result_part, x[i + 256 * cx]);
        }
      }
    }
  }
  float result_total = okl_reduce<okl_greatest, true>(result_part, -okl_infinity, (int)threadIdx.x, 256, 256);
  bool finishes = okl_grid_reduce<okl_greatest, 4096>(&result_total, -okl_infinity, scratch, 0, (int)blockIdx.x, (int)gridDim.x, 256);
  if (finishes) {
    result[0] = okl_max(result[0], result_total);
  }
}

// Layout: fused,threads=256,run=4,repeats=4,blocks=1056
extern "C" __global__ void __launch_bounds__(256) _occa_largest_0_aligned(
    const int n,
    const float *x,
    float *result,
    char *scratch) {
  float result_part = -okl_infinity;
  #pragma unroll 1
  for (int i_tile_block = (int)blockIdx.x; i_tile_block < ((long long)n + 4095) / 4096; i_tile_block += (int)gridDim.x) {
    const int i_tile = 4096 * i_tile_block;
    const int i = i_tile + 4 * (int)threadIdx.x;
    if (i + 3075 < n) {
      float x_in[4][4];
      #pragma unroll
      for (int cx = 0; cx < 4; ++cx) {
        okl_load_run<4>(&x_in[cx][0], &x[i + 1024 * cx]);
      }
      #pragma unroll
      for (int cx = 0; cx < 4; ++cx) {
        #pragma unroll
        for (int rx = 0; rx < 4; ++rx) {
          result_part = max(result_part, x_in[cx][rx]);
        }
      }
    } else {
      #pragma unroll 1
      for (int cx = 0; cx < 4; ++cx) {
        #pragma unroll 1
        for (int rx = 0; rx < 4; ++rx) {
          if (i + (1024 * cx + rx) < n) {
            result_part = max(result_part, x[i + (1024 * cx + rx)]);
          }
        }
      }
    }
  }
  float result_total = okl_reduce<okl_greatest, true>(result_part, -okl_infinity, (int)threadIdx.x, 256, 256);
  bool finishes = okl_grid_reduce<okl_greatest, 4096>(&result_total, -okl_infinity, scratch, 0, (int)blockIdx.x, (int)gridDim.x, 256);
  if (finishes) {
    result[0] = okl_max(result[0], result_total);
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_largest(struct CUstream_st *okl_stream, const int n, const float *x, float *result) {
  if (!((long long)x & 15) &&
      ((long long)n + 4095) / 4096 * 4096 <= 2147483647) {
    if (int okl_status = okl_launch<0, 49152>(_occa_largest_0_aligned,
        okl_shape(okl_min(((long long)n + 4095) / 4096, 1056)),
        okl_shape(256),
        okl_stream, n, x, result)) return okl_status;
  } else if (((long long)n + 2047) / 2048 * 2048 <= 2147483647) {
    if (int okl_status = okl_launch<0, 49152>(_occa_largest_0_tuned,
        okl_shape(okl_min(((long long)n + 2047) / 2048, 1056)),
        okl_shape(256),
        okl_stream, n, x, result)) return okl_status;
  } else {
    if (int okl_status = okl_launch<0, 49152>(_occa_largest_0,
        okl_shape(okl_min(((long long)n + 255) / 256, 4096)),
        okl_shape(256),
        okl_stream, n, x, result)) return okl_status;
  }
  return 0;
}
#endif

extern "C" __global__ void __launch_bounds__(256) _occa_count_0(const int n, const unsigned char *keys, int *bins) {
  const int i_tile = 256 * (int)blockIdx.x;
  const int i = i_tile + (int)threadIdx.x;
  if (i < n) {
    okl_atomic<okl_add>(&bins[keys[i] % 16], 1);
  }
}

// Layout: fused,threads=256,repeats=8,blocks=1056
extern "C" __global__ void __launch_bounds__(256) _occa_count_0_tuned(const int n, const unsigned char *keys, int *bins) {
  __shared__ int bins_in_block[16];
  for (int bin = (int)threadIdx.x; bin < 16; bin += 256) {
    bins_in_block[bin] = 0;
  }
  __syncthreads();
  #pragma unroll 1
  for (int i_tile_block = (int)blockIdx.x; i_tile_block < ((long long)n + 2047) / 2048; i_tile_block += (int)gridDim.x) {
    const int i_tile = 2048 * i_tile_block;
    const int i = i_tile + (int)threadIdx.x;
    if (i + 1792 < n) {
      unsigned char keys_in[8];
      #pragma unroll
      for (int cx = 0; cx < 8; ++cx) {
        keys_in[cx] = keys[i + 256 * cx];
      }
      #pragma unroll
      for (int cx = 0; cx < 8; ++cx) {
        okl_atomic<okl_add>(&bins_in_block[keys_in[cx] % 16], 1);
      }
    } else {
      #pragma unroll 1
      for (int cx = 0; cx < 8; ++cx) {
        if (i + 256 * cx < n) {
          okl_atomic<okl_add>(&bins_in_block[keys[i + 256 * cx] % 16], 1);
        }
      }
    }
  }
  __syncthreads();
  for (int bin = (int)threadIdx.x; bin < 16; bin += 256) {
    if (bins_in_block[bin] != 0) {
      okl_atomic<okl_add>(&bins[bin], bins_in_block[bin]);
    }
  }
}

// Layout: fused,threads=256,run=16,blocks=1056
extern "C" __global__ void __launch_bounds__(256) _occa_count_0_aligned(const int n, const unsigned char *keys, int *bins) {
  __shared__ int bins_in_block[16];
  for (int bin = (int)threadIdx.x; bin < 16; bin += 256) {
    bins_in_block[bin] = 0;
  }
  __syncthreads();
  #pragma unroll 1
  for (int i_tile_block = (int)blockIdx.x; i_tile_block < ((long long)n + 4095) / 4096; i_tile_block += (int)gridDim.x) {
    const int i_tile = 4096 * i_tile_block;
    const int i = i_tile + 16 * (int)threadIdx.x;
    if (i + 15 < n) {
      unsigned char keys_in[16];
      okl_load_run<16>(&keys_in[0], &keys[i]);
      #pragma unroll
      for (int rx = 0; rx < 16; ++rx) {
        okl_atomic<okl_add>(&bins_in_block[keys_in[rx] % 16], 1);
      }
    } else {
      #pragma unroll 1
      for (int rx = 0; rx < 16; ++rx) {
        if (i + rx < n) {
          okl_atomic<okl_add>(&bins_in_block[keys[i + rx] % 16], 1);
        }
      }
    }
  }
  __syncthreads();
  for (int bin = (int)threadIdx.x; bin < 16; bin += 256) {
    if (bins_in_block[bin] != 0) {
      okl_atomic<okl_add>(&bins[bin], bins_in_block[bin]);
    }
  }
}

#ifndef __CUDACC_RTC__
extern "C" int launch_count(struct CUstream_st *okl_stream, const int n, const unsigned char *keys, int *bins) {
  if (!((long long)keys & 15) &&
      ((long long)n + 4095) / 4096 * 4096 <= 2147483647) {
    if (int okl_status = okl_launch<0, 0>(_occa_count_0_aligned,
        okl_shape(okl_min(((long long)n + 4095) / 4096, 1056)),
        okl_shape(256),
        okl_stream, n, keys, bins)) return okl_status;
  } else if (((long long)n + 2047) / 2048 * 2048 <= 2147483647) {
    if (int okl_status = okl_launch<0, 0>(_occa_count_0_tuned,
        okl_shape(okl_min(((long long)n + 2047) / 2048, 1056)),
        okl_shape(256),
        okl_stream, n, keys, bins)) return okl_status;
  } else {
    if (int okl_status = okl_launch<0, 0>(_occa_count_0,
        okl_shape(((long long)n + 255) / 256),
        okl_shape(256),
        okl_stream, n, keys, bins)) return okl_status;
  }
  return 0;
}
#endif

} // namespace okl_source
