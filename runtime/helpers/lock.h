// For @atomic blocks that no single instruction can do.
static __device__ unsigned okl_lock_word;

__device__ inline void okl_lock()
{
    while (atomicCAS(&okl_lock_word, 0U, 1U) != 0) {
    }
    __threadfence();
}

__device__ inline void okl_unlock()
{
    __threadfence();
    atomicExch(&okl_lock_word, 0U);
}
