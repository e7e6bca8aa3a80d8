// Reports to the checker. A bad access is sent somewhere harmless, so that the run can go on.
#define OKL_WATCH(event, ...) okl_context->watcher->event(okl_context->watcher, __VA_ARGS__)

template <class T>
inline T *okl_watch(T *address, const volatile void *array, unsigned mode, const char *site)
{
    return (T *)OKL_WATCH(access, (const void *)address, (const void *)array, sizeof(T), mode,
                          site);
}
inline long long okl_watch_subscript(long long index, long long length, const char *site)
{
    if (index >= 0 && index < length)
        return index;
    OKL_WATCH(subscript, index, length, site);
    return 0;
}
inline void okl_watch_iteration(int axis, long long value, const char *site)
{
    OKL_WATCH(iteration, axis, value, site);
}
inline void okl_watch_array(const volatile void *start, int size, int grain, int is_shared,
                            const char *site)
{
    OKL_WATCH(array, (const void *)start, size, grain, is_shared, site);
}
inline void okl_watch_lent(const volatile void *address)
{
    OKL_WATCH(lent, (const void *)address);
}
inline void okl_watch_hint(long long value, int dim_and_step, int multiple, int contiguous,
                           int constancy, const char *site)
{
    OKL_WATCH(hint, value, dim_and_step & 3, dim_and_step >> 2, multiple, contiguous, constancy,
              site);
}
inline void okl_watch_barrier(const char *site)
{
    OKL_WATCH(barrier, site);
}
