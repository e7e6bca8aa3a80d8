// Plain loops cannot stop in mid-flight, so a trap is noted and reported when they end.
static int okl_fault_seen;
inline void __trap()
{
    __atomic_store_n(&okl_fault_seen, OKL_TRAPPED, __ATOMIC_RELAXED);
}
static inline int okl_take_fault()
{
    return __atomic_exchange_n(&okl_fault_seen, OKL_NO_FAULT, __ATOMIC_RELAXED);
}
