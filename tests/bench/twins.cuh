// twins.cuh: the kernels of kernels/collectives, written on CUB's block primitives.
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int side = 8192;

__global__ void row_sums(const float *x, float *y)
{
    using Load = cub::BlockLoad<float, 256, 4, cub::BLOCK_LOAD_VECTORIZE>;
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    float sum = 0, items[4];
#pragma unroll
    for (int c = 0; c < side; c += 1024) {
        Load().Load(x + blockIdx.x * side + c, items);
        sum += items[0] + items[1] + items[2] + items[3];
    }
    sum = Reduce(storage).Sum(sum);
    if (threadIdx.x == 0)
        y[blockIdx.x] = sum;
}

// CUB cannot reduce along one dimension of a block, so the parts are turned for its warp reduction.
__global__ void column_sums(const float *x, float *y)
{
    using Reduce = cub::WarpReduce<float>;
    __shared__ Reduce::TempStorage storage[32];
    __shared__ float parts[32][33];
    float sum = 0;
    for (int r = threadIdx.y; r < side; r += 32)
        sum += x[r * side + blockIdx.x * 32 + threadIdx.x];
    parts[threadIdx.x][threadIdx.y] = sum;
    __syncthreads();
    sum = Reduce(storage[threadIdx.y]).Sum(parts[threadIdx.y][threadIdx.x]);
    if (threadIdx.x == 0)
        y[blockIdx.x * 32 + threadIdx.y] = sum;
}

__global__ void row_softmax(const float *x, float *y)
{
    using Reduce = cub::BlockReduce<float, 512>;
    __shared__ Reduce::TempStorage storage;
    __shared__ float top, sum;
    float items[side / 512];
    cub::LoadDirectStriped<512>(threadIdx.x, x + blockIdx.x * side, items);
    const float largest =
        Reduce(storage).Reduce(items, [](float a, float b) { return fmaxf(a, b); });
    if (threadIdx.x == 0)
        top = largest;
    __syncthreads();
    for (float &item : items)
        item = expf(item - top);
    const float total = Reduce(storage).Sum(items);
    if (threadIdx.x == 0)
        sum = total;
    __syncthreads();
    const float scale = 1 / sum;
    for (float &item : items)
        item *= scale;
    cub::StoreDirectStriped<512>(threadIdx.x, y + blockIdx.x * side, items);
}

__global__ void row_scan(const float *x, float *y)
{
    using Scan = cub::BlockScan<float, 256, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;
    float items[4], carry = 0, total;
    for (int c = 0; c < side; c += 1024) {
        cub::BlockLoad<float, 256, 4, cub::BLOCK_LOAD_VECTORIZE>().Load(x + blockIdx.x * side + c,
                                                                        items);
        Scan(storage).InclusiveSum(items, items, total);
        for (float &item : items)
            item += carry;
        carry += total;
        cub::BlockStore<float, 256, 4, cub::BLOCK_STORE_VECTORIZE>().Store(
            y + blockIdx.x * side + c, items);
        __syncthreads();
    }
}
