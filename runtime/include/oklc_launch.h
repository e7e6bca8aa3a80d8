/* oklc_launch.h: launches that read like function calls. Include oklc.h, not this. */
#ifndef OKLC_LAUNCH_H
#define OKLC_LAUNCH_H

#ifdef __cplusplus
#include <type_traits>

template <class T>
inline
    typename std::enable_if<std::is_arithmetic<T>::value || std::is_enum<T>::value, oklc_arg>::type
    oklc_arg_of(T number)
{
    return std::is_floating_point<T>::value ? oklc_real((double)number)
           : std::is_unsigned<T>::value     ? oklc_unsigned((unsigned long long)number)
                                            : oklc_signed((long long)number);
}
template <class T>
inline typename std::enable_if<std::is_class<T>::value || std::is_union<T>::value, oklc_arg>::type
oklc_arg_of(const T &record)
{
    return oklc_bytes(&record, sizeof record);
}
inline oklc_arg oklc_arg_of(const void *pointer)
{
    return oklc_pointer(pointer);
}
inline oklc_arg oklc_arg_of(oklc_arg arg)
{
    return arg;
}

template <class... T>
inline oklc_status oklc_launch_on(oklc_stream stream, oklc_kernel *kernel, const T &...values)
{
    const oklc_arg args[] = {oklc_arg_of(values)..., oklc_signed(0)};
    return oklc_launch_args(kernel, stream, args, sizeof...(T));
}
template <class... T>
inline oklc_status oklc_launch(oklc_kernel *kernel, const T &...values)
{
    return oklc_launch_on(nullptr, kernel, values...);
}

#else
/* GCC and Clang take __VA_OPT__ in every C mode; this keeps -pedantic quiet about it. */
#pragma GCC system_header

static inline oklc_arg oklc_same_(oklc_arg arg)
{
    return arg;
}

// clang-format off
#define oklc_arg_of(value) _Generic((value), \
    char: oklc_signed, signed char: oklc_signed, short: oklc_signed, int: oklc_signed, \
    long: oklc_signed, long long: oklc_signed, \
    _Bool: oklc_unsigned, unsigned char: oklc_unsigned, unsigned short: oklc_unsigned, \
    unsigned: oklc_unsigned, unsigned long: oklc_unsigned, unsigned long long: oklc_unsigned, \
    float: oklc_real, double: oklc_real, long double: oklc_real, \
    oklc_arg: oklc_same_, default: oklc_pointer)(value)

/* Each scan of the text wraps one more value, and there are over 340 scans. */
#define OKLC_SCAN_(...) OKLC_SCAN3_(OKLC_SCAN3_(OKLC_SCAN3_(OKLC_SCAN3_(__VA_ARGS__))))
#define OKLC_SCAN3_(...) OKLC_SCAN2_(OKLC_SCAN2_(OKLC_SCAN2_(OKLC_SCAN2_(__VA_ARGS__))))
#define OKLC_SCAN2_(...) OKLC_SCAN1_(OKLC_SCAN1_(OKLC_SCAN1_(OKLC_SCAN1_(__VA_ARGS__))))
#define OKLC_SCAN1_(...) OKLC_SCAN0_(OKLC_SCAN0_(OKLC_SCAN0_(OKLC_SCAN0_(__VA_ARGS__))))
#define OKLC_SCAN0_(...) __VA_ARGS__
#define OKLC_CALL_ ()
#define OKLC_NEXT_() OKLC_WRAP_
#define OKLC_WRAP_(value, ...) OKLC_ARG_(value), __VA_OPT__(OKLC_NEXT_ OKLC_CALL_(__VA_ARGS__))
#define OKLC_LIST_(...) \
    ((const oklc_arg[]){__VA_OPT__(OKLC_SCAN_(OKLC_WRAP_(__VA_ARGS__))) oklc_signed(0)})
#define OKLC_ARG_ oklc_arg_of

#define oklc_launch_on(stream, kernel, ...) \
    oklc_launch_args(kernel, stream, OKLC_LIST_(__VA_ARGS__), \
                     sizeof OKLC_LIST_(__VA_ARGS__) / sizeof(oklc_arg) - 1)
#define oklc_launch(kernel, ...) oklc_launch_on(NULL, kernel, __VA_ARGS__)
// clang-format on
#endif

#endif
