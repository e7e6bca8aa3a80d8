// 16-bit floats, laid out as CUDA's are. Two of a kind give that kind; any other mix gives a float.
template <int fraction_bits>
struct okl_short_float {
    static constexpr int dropped = 23 - fraction_bits;
    unsigned short bits;

    okl_short_float() = default;
    __host__ __device__ okl_short_float(float value)
    {
#ifdef __CUDA_ARCH__
        if constexpr (fraction_bits == 10) {
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
            return;
        }
#endif
        unsigned all = __builtin_bit_cast(unsigned, value), size = all & 0x7FFFFFFF;
        if (size > 0x7F800000) {
            size = 0x7FFF;
        } else if (fraction_bits == 10 && size < 0x38800000) {
            // Adding a half rounds to a multiple of the smallest value.
            size =
                __builtin_bit_cast(unsigned, __builtin_bit_cast(float, size) + 0.5f) - 0x3F000000;
        } else {
            size = (size + (1U << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
            if (fraction_bits == 10)
                size = size - (112 << 10) < 0x7C00 ? size - (112 << 10) : 0x7C00;
        }
        bits = (unsigned short)((all >> 16 & 0x8000) | size);
    }
    __host__ __device__ operator float() const
    {
        if constexpr (fraction_bits == 7)
            return __builtin_bit_cast(float, (unsigned)bits << 16);
        float value;
#ifdef __CUDA_ARCH__
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#else
        unsigned size = (bits & 0x7FFFU) << dropped;
        value = (bits & 0x7C00) == 0x7C00 ? __builtin_bit_cast(float, size | 0x7F800000)
                                          : __builtin_bit_cast(float, size) * 0x1p112f;
        value = bits & 0x8000 ? -value : value;
#endif
        return value;
    }
    __device__ okl_short_float operator-() const
    {
        return -(float)*this;
    }
};
typedef okl_short_float<10> okl_half;
typedef okl_short_float<7> okl_bfloat16;

#define OKL_SHORT_OPERATOR(op, name)                                                               \
    template <int n>                                                                               \
    __device__ inline okl_short_float<n> operator op(okl_short_float<n> a, okl_short_float<n> b)   \
    {                                                                                              \
        return (float)a op(float) b;                                                               \
    }                                                                                              \
    template <int n, class T>                                                                      \
    __device__ inline okl_short_float<n> &operator op##=(okl_short_float<n> &a, T b)               \
    {                                                                                              \
        return a = a op b;                                                                         \
    }                                                                                              \
    template <int n>                                                                               \
    __device__ inline okl_short_float<n> name(okl_short_float<n> a, okl_short_float<n> b)          \
    {                                                                                              \
        return a op b;                                                                             \
    }
OKL_SHORT_OPERATOR(+, __hadd)
OKL_SHORT_OPERATOR(-, __hsub)
OKL_SHORT_OPERATOR(*, __hmul)
OKL_SHORT_OPERATOR(/, __hdiv)

template <int n>
__device__ inline okl_short_float<n> __hfma(okl_short_float<n> a, okl_short_float<n> b,
                                            okl_short_float<n> c)
{
    return fmaf(a, b, c);
}
template <int n>
__device__ inline okl_short_float<n> __hmin(okl_short_float<n> a, okl_short_float<n> b)
{
    return fminf(a, b);
}
template <int n>
__device__ inline okl_short_float<n> __hmax(okl_short_float<n> a, okl_short_float<n> b)
{
    return fmaxf(a, b);
}
template <int n>
__device__ inline okl_short_float<n> __hneg(okl_short_float<n> a)
{
    return -a;
}
template <int n>
__device__ inline okl_short_float<n> __habs(okl_short_float<n> a)
{
    return fabsf(a);
}
__device__ inline okl_half __float2half(float value)
{
    return value;
}
__device__ inline okl_half __float2half_rn(float value)
{
    return value;
}
__device__ inline okl_half __double2half(double value)
{
    return (float)value;
}
__device__ inline okl_half __int2half_rn(int value)
{
    return (float)value;
}
__device__ inline okl_bfloat16 __float2bfloat16(float value)
{
    return value;
}
__device__ inline okl_bfloat16 __float2bfloat16_rn(float value)
{
    return value;
}
__device__ inline okl_bfloat16 __double2bfloat16(double value)
{
    return (float)value;
}
__device__ inline float __half2float(okl_half value)
{
    return value;
}
__device__ inline float __bfloat162float(okl_bfloat16 value)
{
    return value;
}
