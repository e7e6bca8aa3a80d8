// Gives a value an address until the end of its statement.
template <class T>
__device__ inline const T &okl_temporary(const T &value)
{
    return value;
}
