// The entry points that the runtime calls, and CUDA's threads as fibers that it schedules.
static __thread struct okl_context *okl_context __attribute__((tls_model("local-dynamic")));
static int okl_fault_seen;

#define __shared__ static __thread
#define threadIdx (okl_context->thread)
#define blockIdx (okl_context->block)
#define blockDim (okl_context->block_size)
#define gridDim (okl_context->grid_size)

// Plain loops have no context, and cannot stop in mid-flight.
inline void okl_fail(okl_fault fault)
{
    if (okl_context)
        okl_context->fail(okl_context, fault);
    __atomic_store_n(&okl_fault_seen, fault, __ATOMIC_RELAXED);
}
inline void __trap()
{
    okl_fail(OKL_TRAPPED);
}

// The compiler's check of alignment calls this.
extern "C" __attribute__((visibility("hidden"))) void __ubsan_handle_type_mismatch_v1(void *,
                                                                                      void *)
{
    okl_fail(OKL_MISALIGNED);
}

inline int okl_block_threads()
{
    return blockDim.x * blockDim.y * blockDim.z;
}
inline int __syncthreads_count(int vote)
{
    return okl_context->wait(okl_context, 0, vote != 0);
}
inline int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) != 0;
}
inline int __syncthreads_and(int vote)
{
    return __syncthreads_count(!vote) == 0;
}
inline void __syncthreads()
{
    __syncthreads_count(0);
}
inline void __syncwarp(unsigned lanes = ~0U)
{
    okl_context->wait(okl_context, lanes, 0);
}
inline int __any_sync(unsigned lanes, int vote)
{
    return okl_context->wait(okl_context, lanes, vote != 0) != 0;
}
inline int __all_sync(unsigned lanes, int vote)
{
    return !__any_sync(lanes, !vote);
}
inline unsigned __activemask()
{
    return 1U << okl_context->rank % 32;
}

// A lane that takes no part gives rubbish, as on a GPU.
template <class T>
inline T okl_shuffle(unsigned lanes, T value, int lane)
{
    const int source = okl_context->rank / 32 * 32 + lane;
    memcpy(&okl_context->lanes[okl_context->rank], &value, sizeof value);
    __syncwarp(lanes);
    if (lanes >> lane & 1 && source < okl_block_threads())
        memcpy(&value, &okl_context->lanes[source], sizeof value);
    else
        memset(&value, 0x7B, sizeof value);
    __syncwarp(lanes);
    return value;
}
template <class T>
inline T __shfl_sync(unsigned lanes, T value, int lane, int width = 32)
{
    return okl_shuffle(lanes, value, (okl_context->rank % 32 & -width) + (lane & (width - 1)));
}
template <class T>
inline T __shfl_up_sync(unsigned lanes, T value, int distance, int width = 32)
{
    const int lane = okl_context->rank % 32;
    return okl_shuffle(lanes, value, lane % width >= distance ? lane - distance : lane);
}
template <class T>
inline T __shfl_down_sync(unsigned lanes, T value, int distance, int width = 32)
{
    const int lane = okl_context->rank % 32;
    return okl_shuffle(lanes, value, lane % width + distance < width ? lane + distance : lane);
}
template <class T>
inline T __shfl_xor_sync(unsigned lanes, T value, int flip, int width = 32)
{
    const int lane = okl_context->rank % 32;
    return okl_shuffle(lanes, value, (lane ^ flip) / width <= lane / width ? lane ^ flip : lane);
}
inline unsigned __ballot_sync(unsigned lanes, int vote)
{
    unsigned ballot = 0;
    for (int lane = 0; lane < 32; ++lane)
        ballot |= (unsigned)(okl_shuffle(lanes, (int)(vote != 0), lane) == 1) << lane;
    return ballot;
}

template <class T>
struct okl_argument {
    T value;
    explicit okl_argument(void **&next) : value(*(T *)*next++)
    {
    }
};
struct okl_in_order {
    template <class... T>
    okl_in_order(void (*entry)(T...), okl_argument<T>... arguments)
    {
        entry(arguments.value...);
    }
};
template <class... T>
inline void okl_call(void (*entry)(T...), [[maybe_unused]] void **arguments)
{
    okl_in_order{entry, okl_argument<T>(arguments)...};
}
#define OKL_EXPORT(entry)                                                                          \
    extern "C" __attribute__((visibility("default"))) int entry##_call(                            \
        struct okl_context *context, void **arguments)                                             \
    {                                                                                              \
        okl_context = context;                                                                     \
        okl_call(okl_source::entry, arguments);                                                    \
        return context ? 0 : __atomic_exchange_n(&okl_fault_seen, OKL_NO_FAULT, __ATOMIC_RELAXED); \
    }
