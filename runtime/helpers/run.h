// Moves neighbouring elements with one aligned access.
template <int size>
struct okl_chunk;
template <>
struct okl_chunk<2> {
    unsigned short word;
};
template <>
struct okl_chunk<4> {
    unsigned word;
};
template <>
struct okl_chunk<8> {
    uint2 word;
};
template <>
struct okl_chunk<16> {
    uint4 word;
};

template <int count, class T>
__device__ inline void okl_load_run(T *values, const T *memory)
{
    const auto word = ((const okl_chunk<count * sizeof(T)> *)memory)->word;
    memcpy(values, &word, sizeof word);
}

template <int count, class T>
__device__ inline void okl_store_run(T *memory, const T *values)
{
    decltype(okl_chunk<count * sizeof(T)>::word) word;
    memcpy(&word, values, sizeof word);
    ((okl_chunk<count * sizeof(T)> *)memory)->word = word;
}
