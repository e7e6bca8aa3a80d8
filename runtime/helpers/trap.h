__device__ inline void okl_too_many_iterations()
{
    printf("oklc: an @inner loop has more iterations than its nest has room for; see "
           "@max_inner_dims\n");
    __trap();
}
