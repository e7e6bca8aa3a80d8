// This launch may start while the one before it runs. Waits for that one, and lets the next start.
__device__ inline void okl_follow_earlier_launch()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" ::: "memory");
#endif
}
