// Shared memory that the launch provides.
__device__ inline void *okl_dynamic_shared(int offset)
{
#ifdef __CUDACC__
    extern __shared__ __align__(16) char okl_shared_bytes[];
#else
    char *okl_shared_bytes = okl_context->shared;
#endif
    return okl_shared_bytes + offset;
}
