// CUDA's types and functions for a host compiler. No header is read, which keeps builds quick.
#define __device__
#define __host__
#define __global__
#define __constant__
#define __launch_bounds__(threads)

extern "C" int printf(const char *, ...);
inline void *memcpy(void *to, const void *from, unsigned long size)
{
    return __builtin_memcpy(to, from, size);
}
inline void *memset(void *to, int byte, unsigned long size)
{
    return __builtin_memset(to, byte, size);
}
inline void __trap();
inline void assert(bool holds)
{
    if (!holds)
        __trap();
}
constexpr int warpSize = 32;

#define OKL_VECTORS(name, T)                                                                       \
    struct name##1                                                                                 \
    {                                                                                              \
        T x;                                                                                       \
    };                                                                                             \
    struct alignas(2 * sizeof(T)) name##2                                                          \
    {                                                                                              \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4                                     \
    {                                                                                              \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    inline name##1 make_##name##1(T x)                                                             \
    {                                                                                              \
        return {x};                                                                                \
    }                                                                                              \
    inline name##2 make_##name##2(T x, T y)                                                        \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##3 make_##name##3(T x, T y, T z)                                                   \
    {                                                                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    inline name##4 make_##name##4(T x, T y, T z, T w)                                              \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }
OKL_VECTORS(char, signed char)
OKL_VECTORS(uchar, unsigned char)
OKL_VECTORS(short, short)
OKL_VECTORS(ushort, unsigned short)
OKL_VECTORS(int, int)
OKL_VECTORS(uint, unsigned)
OKL_VECTORS(long, long)
OKL_VECTORS(ulong, unsigned long)
OKL_VECTORS(longlong, long long)
OKL_VECTORS(ulonglong, unsigned long long)
OKL_VECTORS(float, float)
OKL_VECTORS(double, double)

#define OKL_MATH(name, parameters, arguments)                                                      \
    extern "C" double name parameters(double);                                                     \
    extern "C" float name##f parameters(float);                                                    \
    inline float name parameters(float)                                                            \
    {                                                                                              \
        return name##f arguments;                                                                  \
    }
#define OKL_ONE(T) (T a)
#define OKL_TWO(T) (T a, T b)
#define OKL_THREE(T) (T a, T b, T c)
#define OKL_AND_INT(T) (T a, int b)
#define OKL_AND_INT_OUT(T) (T a, int *b)
#define OKL_AND_OUT(T) (T a, T * b)
#define OKL_MATH_1(name) OKL_MATH(name, OKL_ONE, (a))
#define OKL_MATH_2(name) OKL_MATH(name, OKL_TWO, (a, b))
// clang-format off
OKL_MATH_1(acos) OKL_MATH_1(acosh) OKL_MATH_1(asin) OKL_MATH_1(asinh) OKL_MATH_1(atan) OKL_MATH_1(atanh)
OKL_MATH_1(cbrt) OKL_MATH_1(ceil) OKL_MATH_1(cos) OKL_MATH_1(cosh) OKL_MATH_1(erf) OKL_MATH_1(erfc)
OKL_MATH_1(exp) OKL_MATH_1(exp10) OKL_MATH_1(exp2) OKL_MATH_1(expm1) OKL_MATH_1(fabs) OKL_MATH_1(floor)
OKL_MATH_1(j0) OKL_MATH_1(j1) OKL_MATH_1(lgamma) OKL_MATH_1(log) OKL_MATH_1(log10) OKL_MATH_1(log1p)
OKL_MATH_1(log2) OKL_MATH_1(logb) OKL_MATH_1(nearbyint) OKL_MATH_1(rint) OKL_MATH_1(round) OKL_MATH_1(sin)
OKL_MATH_1(sinh) OKL_MATH_1(sqrt) OKL_MATH_1(tan) OKL_MATH_1(tanh) OKL_MATH_1(tgamma) OKL_MATH_1(trunc)
OKL_MATH_1(y0) OKL_MATH_1(y1)
OKL_MATH_2(atan2) OKL_MATH_2(copysign) OKL_MATH_2(fdim) OKL_MATH_2(fmax) OKL_MATH_2(fmin) OKL_MATH_2(fmod)
OKL_MATH_2(hypot) OKL_MATH_2(nextafter) OKL_MATH_2(pow) OKL_MATH_2(remainder)
OKL_MATH(fma, OKL_THREE, (a, b, c)) OKL_MATH(ldexp, OKL_AND_INT, (a, b)) OKL_MATH(scalbn, OKL_AND_INT, (a, b))
OKL_MATH(frexp, OKL_AND_INT_OUT, (a, b)) OKL_MATH(modf, OKL_AND_OUT, (a, b))

// The inverse of erfc, by halving an interval.
inline double okl_erfc_inverse(double value) {
    double low = -28, high = 28;
    for (int step = 0; step < 100; ++step) (erfc((low + high) / 2) > value ? low : high) = (low + high) / 2;
    return value > 0 && value < 2 ? low : log(2 - value) - log(value);
}
#define OKL_DERIVED(name, value) \
    template <class T> inline T name(T a) { return (T)(value); } \
    inline float name##f(float a) { return name(a); }
OKL_DERIVED(rsqrt, 1 / sqrt(a)) OKL_DERIVED(rcbrt, 1 / cbrt(a))
OKL_DERIVED(sinpi, sin(fmod((double)a, 2.0) * 3.14159265358979323846))
OKL_DERIVED(cospi, cos(fmod((double)a, 2.0) * 3.14159265358979323846))
OKL_DERIVED(erfcx, exp((double)a * a) * erfc((double)a)) OKL_DERIVED(normcdf, erfc(-a / sqrt(2.0)) / 2)
OKL_DERIVED(erfcinv, okl_erfc_inverse(a)) OKL_DERIVED(erfinv, okl_erfc_inverse(1.0 - a))
OKL_DERIVED(normcdfinv, -sqrt(2.0) * okl_erfc_inverse(2.0 * a))

#define OKL_UNARY(Result, name, T, value) inline Result name(T a) { return (Result)(value); }
#define OKL_BINARY(T, name, value) inline T name(T a, T b) { return (T)(value); }
OKL_UNARY(float, __expf, float, expf(a)) OKL_UNARY(float, __exp10f, float, exp10f(a))
OKL_UNARY(float, __logf, float, logf(a)) OKL_UNARY(float, __log2f, float, log2f(a))
OKL_UNARY(float, __log10f, float, log10f(a)) OKL_UNARY(float, __sinf, float, sinf(a))
OKL_UNARY(float, __cosf, float, cosf(a)) OKL_UNARY(float, __tanf, float, tanf(a))
OKL_UNARY(float, __saturatef, float, fminf(fmaxf(a, 0), 1)) OKL_UNARY(float, __frcp_rn, float, 1 / a)
OKL_UNARY(float, __fsqrt_rn, float, sqrtf(a)) OKL_UNARY(float, __frsqrt_rn, float, 1 / sqrt((double)a))
OKL_UNARY(double, __drcp_rn, double, 1 / a) OKL_UNARY(double, __dsqrt_rn, double, sqrt(a))
OKL_UNARY(float, __int_as_float, int, __builtin_bit_cast(float, a))
OKL_UNARY(float, __uint_as_float, unsigned, __builtin_bit_cast(float, a))
OKL_UNARY(int, __float_as_int, float, __builtin_bit_cast(int, a))
OKL_UNARY(unsigned, __float_as_uint, float, __builtin_bit_cast(unsigned, a))
OKL_UNARY(double, __longlong_as_double, long long, __builtin_bit_cast(double, a))
OKL_UNARY(long long, __double_as_longlong, double, __builtin_bit_cast(long long, a))
OKL_UNARY(int, __float2int_rn, float, rintf(a)) OKL_UNARY(int, __float2int_rz, float, a)
OKL_UNARY(int, __float2int_rd, float, floorf(a)) OKL_UNARY(int, __float2int_ru, float, ceilf(a))
OKL_UNARY(int, __popc, unsigned, __builtin_popcount(a))
OKL_UNARY(int, __popcll, unsigned long long, __builtin_popcountll(a))
OKL_UNARY(int, __clz, int, a ? __builtin_clz(a) : 32) OKL_UNARY(int, __clzll, long long, a ? __builtin_clzll(a) : 64)
OKL_UNARY(int, __ffs, int, __builtin_ffs(a)) OKL_UNARY(int, __ffsll, long long, __builtin_ffsll(a))
OKL_UNARY(int, ilogb, double, __builtin_ilogb(a)) OKL_UNARY(int, ilogbf, float, __builtin_ilogbf(a))
OKL_UNARY(long, labs, long, a < 0 ? -a : a) OKL_UNARY(long long, llabs, long long, a < 0 ? -a : a)
OKL_UNARY(long, lrint, double, rint(a)) OKL_UNARY(long, lrintf, float, rintf(a))
OKL_UNARY(long long, llrint, double, rint(a)) OKL_UNARY(long long, llrintf, float, rintf(a))
OKL_UNARY(long, lround, double, round(a)) OKL_UNARY(long, lroundf, float, roundf(a))
OKL_UNARY(long long, llround, double, round(a)) OKL_UNARY(long long, llroundf, float, roundf(a))
OKL_UNARY(bool, isnan, double, __builtin_isnan(a)) OKL_UNARY(bool, isinf, double, __builtin_isinf(a))
OKL_UNARY(bool, isfinite, double, __builtin_isfinite(a)) OKL_UNARY(bool, signbit, double, __builtin_signbit(a))
OKL_BINARY(float, __powf, powf(a, b)) OKL_BINARY(float, fdividef, a / b) OKL_BINARY(float, __fdividef, a / b)
OKL_BINARY(float, __fadd_rn, a + b) OKL_BINARY(float, __fsub_rn, a - b)
OKL_BINARY(float, __fmul_rn, a * b) OKL_BINARY(float, __fdiv_rn, a / b)
OKL_BINARY(double, __dadd_rn, a + b) OKL_BINARY(double, __dsub_rn, a - b)
OKL_BINARY(double, __dmul_rn, a * b) OKL_BINARY(double, __ddiv_rn, a / b)
OKL_BINARY(double, rhypot, 1 / hypot(a, b)) OKL_BINARY(float, rhypotf, 1 / hypotf(a, b))
OKL_BINARY(int, __mul24, (long long)(a << 8 >> 8) * (b << 8 >> 8)) OKL_BINARY(int, __mulhi, (long long)a * b >> 32)
OKL_BINARY(unsigned, __umul24, (a & 0xFFFFFF) * (b & 0xFFFFFF))
OKL_BINARY(unsigned, __umulhi, (unsigned long long)a * b >> 32)
OKL_BINARY(unsigned long long, __umul64hi, (unsigned __int128)a * b >> 64)
    // clang-format on

    inline float __fmaf_rn(float a, float b, float c)
{
    return fmaf(a, b, c);
}
inline double __fma_rn(double a, double b, double c)
{
    return fma(a, b, c);
}
inline unsigned __brev(unsigned value)
{
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; ++bit)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}
template <class A, class T>
inline void sincos(A angle, T *sine, T *cosine)
{
    *sine = sin((T)angle), *cosine = cos((T)angle);
}
template <class A, class T>
inline void sincospi(A angle, T *sine, T *cosine)
{
    *sine = sinpi((T)angle), *cosine = cospi((T)angle);
}
inline void sincosf(float angle, float *sine, float *cosine)
{
    sincos(angle, sine, cosine);
}
inline void __sincosf(float angle, float *sine, float *cosine)
{
    sincos(angle, sine, cosine);
}
inline void sincospif(float angle, float *sine, float *cosine)
{
    sincospi(angle, sine, cosine);
}
template <class A, class B>
inline auto min(A a, B b) -> decltype(a + b)
{
    return b < a || a != a ? b : a;
}
template <class A, class B>
inline auto max(A a, B b) -> decltype(a + b)
{
    return b > a || a != a ? b : a;
}
template <class T>
inline auto abs(T a) -> decltype(+a)
{
    return a <= 0 ? 0 - a : a;
}
template <class T>
inline T __ldg(const T *address)
{
    return *address;
}

inline void __threadfence()
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
inline void __threadfence_block()
{
    __threadfence();
}
inline void __threadfence_system()
{
    __threadfence();
}

template <class T, class Change>
inline T okl_change(T *target, Change change)
{
    T old, changed;
    __atomic_load(target, &old, __ATOMIC_RELAXED);
    do
        changed = change(old);
    while (!__atomic_compare_exchange(target, &old, &changed, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED));
    return old;
}
#define OKL_ATOMIC(name, changed)                                                                  \
    template <class T, class V>                                                                    \
    inline T name(T *target, V given)                                                              \
    {                                                                                              \
        const T value = (T)given;                                                                  \
        return okl_change(target, [=]([[maybe_unused]] T old) { return (T)(changed); });           \
    }
OKL_ATOMIC(atomicSub, old - value)
OKL_ATOMIC(atomicExch, value)
OKL_ATOMIC(atomicMin, value < old ? value : old)
OKL_ATOMIC(atomicMax, value > old ? value : old)
OKL_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
OKL_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
OKL_ATOMIC(atomicAnd, (old & value))
OKL_ATOMIC(atomicOr, old | value)
OKL_ATOMIC(atomicXor, old ^ value)
template <class T, class V>
inline T atomicAdd(T *target, V value)
{
    if constexpr ((T)0.5f == 0)
        return __atomic_fetch_add(target, (T)value, __ATOMIC_RELAXED);
    else
        return okl_change(target, [=](T old) { return old + (T)value; });
}
template <class T, class V, class W>
inline T atomicCAS(T *target, V expected, W wanted)
{
    return __sync_val_compare_and_swap(target, (T)expected, (T)wanted);
}
