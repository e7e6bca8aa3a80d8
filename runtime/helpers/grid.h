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
