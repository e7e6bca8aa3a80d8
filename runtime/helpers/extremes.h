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
