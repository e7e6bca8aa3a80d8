/* numbers.h: small integer helpers. */
#ifndef OKLC_SUPPORT_NUMBERS_H
#define OKLC_SUPPORT_NUMBERS_H
#include <stdbool.h>
#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}
static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b > 0);
}
static inline int64_t round_up(int64_t a, int64_t b)
{
    return divide_up(a, b) * b;
}
static inline bool is_power_of_two(int64_t a)
{
    return a > 0 && !(a & (a - 1));
}

static inline int64_t saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? -INT64_MAX : INT64_MAX)
                                              : max64(sum, -INT64_MAX);
}

static inline int64_t saturating_multiply(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? ((a < 0) != (b < 0) ? -INT64_MAX : INT64_MAX)
                                                  : max64(product, -INT64_MAX);
}

#endif
