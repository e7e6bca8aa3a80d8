constexpr float okl_infinity = __builtin_bit_cast(float, 0x7F800000U);
constexpr float okl_nan = __builtin_bit_cast(float, 0x7FC00000U);
