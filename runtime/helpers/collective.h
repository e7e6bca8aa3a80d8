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
