// The operators of @atomic, @reduce and @scan.
enum okl_operator {
    okl_set,
    okl_add,
    okl_subtract,
    okl_multiply,
    okl_divide,
    okl_remainder,
    okl_least,
    okl_greatest,
    okl_and,
    okl_or,
    okl_bit_and,
    okl_bit_or,
    okl_bit_xor,
    okl_shift_left,
    okl_shift_right
};

template <okl_operator op, class T, class V>
__device__ inline T okl_apply(T a, V b)
{
    if constexpr (op == okl_set)
        return b;
    else if constexpr (op == okl_add)
        return a + b;
    else if constexpr (op == okl_subtract)
        return a - b;
    else if constexpr (op == okl_multiply)
        return a * b;
    else if constexpr (op == okl_divide)
        return a / b;
    else if constexpr (op == okl_remainder)
        return a % b;
    else if constexpr (op == okl_least)
        return b < a || a != a ? (T)b : a;
    else if constexpr (op == okl_greatest)
        return b > a || a != a ? (T)b : a;
    else if constexpr (op == okl_and)
        return a && b;
    else if constexpr (op == okl_or)
        return a || b;
    else if constexpr (op == okl_bit_and)
        return a & b;
    else if constexpr (op == okl_bit_or)
        return a | b;
    else if constexpr (op == okl_bit_xor)
        return a ^ b;
    else if constexpr (op == okl_shift_left)
        return a << b;
    else
        return a >> b;
}
