template <int size, bool is_signed>
struct okl_word {
    typedef unsigned type;
};
template <>
struct okl_word<4, true> {
    typedef int type;
};
template <>
struct okl_word<8, false> {
    typedef unsigned long long type;
};
template <>
struct okl_word<8, true> {
    typedef long long type;
};

template <class T>
constexpr bool okl_is_integer = (T)0.5f == 0;
template <int n, template <int> class ShortFloat>
constexpr bool okl_is_integer<ShortFloat<n>> = false;

// *target = *target op value, by one instruction where there is one.
template <okl_operator op, class T, class V>
__device__ inline void okl_atomic(volatile T *target, V value)
{
    typedef typename okl_word<sizeof(T), false>::type Word;
    constexpr bool is_whole = sizeof(T) >= 4 && okl_is_integer<T> && okl_is_integer<V>;
    constexpr bool adds = op == okl_add || op == okl_subtract;
    if constexpr (is_whole && adds) {
        atomicAdd((Word *)target, op == okl_add ? (Word)value : 0 - (Word)value);
    } else if constexpr (sizeof(T) >= 4 && !okl_is_integer<T> && adds) {
        atomicAdd((T *)target, op == okl_add ? (T)value : -(T)value);
    } else if constexpr (is_whole && op == okl_bit_and) {
        atomicAnd((Word *)target, (Word)value);
    } else if constexpr (is_whole && op == okl_bit_or) {
        atomicOr((Word *)target, (Word)value);
    } else if constexpr (is_whole && op == okl_bit_xor) {
        atomicXor((Word *)target, (Word)value);
    } else {
        if constexpr (is_whole && (op == okl_least || op == okl_greatest)) {
            typedef typename okl_word<sizeof(T), ((T)-1 < (T)1)>::type Ordered;
            if constexpr (sizeof(V) <= sizeof(T) && ((V)-1 < (V)1) == ((T)-1 < (T)1)) {
                if constexpr (op == okl_least)
                    atomicMin((Ordered *)target, (Ordered)value);
                else
                    atomicMax((Ordered *)target, (Ordered)value);
                return;
            }
        }
        // A narrow target changes within the aligned word that holds it.
        const int offset = (int)((unsigned long long)target % sizeof(Word));
        Word *word = (Word *)((char *)target - offset);
        for (Word seen = *(volatile Word *)word;;) {
            Word part = seen >> 8 * offset;
            T element;
            memcpy(&element, &part, sizeof element);
            element = okl_apply<op>(element, value);
            memcpy(&part, &element, sizeof element);
            const Word wanted = (part << 8 * offset) | (seen & (((Word)1 << 8 * offset) - 1));
            const Word found = atomicCAS(word, seen, wanted);
            if (found == seen)
                return;
            seen = found;
        }
    }
}
